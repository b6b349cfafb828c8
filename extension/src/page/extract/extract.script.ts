// The page engine's part for tables and PDFs.
import type { FindRows, FoundRows, Gather, Gathering } from "../../protocol.generated";
import { pause } from "../act/time";
import type { Visit } from "../visit";
import { type Choice, choose, chooseAgain } from "./choose";
import {
  addHandlers,
  boxOf,
  contains,
  Failure,
  frameKey,
  isSensitive,
  isVisible,
  locate,
  onRelease,
  queryAll,
  withRefs,
} from "./engine";
import { takeBytes } from "./pdf";
import {
  controlLike,
  hasEarlierPages,
  hasFoldedRows,
  isLoading,
  isPlaceholder,
  likenessOf,
  pagerBeside,
  statedRange,
  working,
} from "./signs";
import type { Cells, Source } from "./source";
import { Sweep } from "./sweep";

const POLL_MS = 25;
const ANSWER_MS = 500;
const ABANDONED_MS = 15_000;
const BATCH_CHARS = 4 << 20;
const LEAST_FRAME_AREA = 40_000;

interface Work {
  source: Source;
  sweep?: Sweep;
  running?: Promise<void> | undefined;
  timer?: ReturnType<typeof setTimeout>;
}

const works = new Map<string, Work>();

onRelease((run) => {
  halt(works.get(run));
  works.delete(run);
});

function halt(work: Work | undefined): void {
  if (!work?.sweep) return;
  work.sweep.stopped = true;
  work.sweep.restore();
  clearTimeout(work.timer);
  delete work.sweep;
}

function workOf(visit: Visit): Work {
  const work = works.get(visit.run);
  if (!work) throw new Failure("navigated", "The page was let go of while its rows were read. Try again.");
  return work;
}

/** It only has to differ between pages, and never leaves the host. Empty while there are no rows to read. */
function fingerprint(source: Source): string {
  const lines = source.lines();
  const texts = [...lines.slice(0, 200), ...lines.slice(200).slice(-50)].map(({ parts }) =>
    parts
      .map((part) => part.textContent)
      .join("")
      .trim(),
  );
  if (isPlaceholder(texts)) return "";
  let hash = 0;
  for (const letter of texts.join("\n") + (statedRange(source.root)?.text ?? ""))
    hash = (Math.imul(hash, 31) + (letter.codePointAt(0) ?? 0)) | 0;
  return `${lines.length} ${hash}`;
}

async function findRows({ ref, like, unlike, seconds }: FindRows, visit: Visit): Promise<FoundRows> {
  const target = ref ? locate({ ref }, visit) : undefined;
  const earlier = works.get(visit.run);
  halt(earlier);
  const deadline = performance.now() + (seconds ?? 0) * 1_000;
  for (let steady = ""; ; await pause(POLL_MS)) {
    const [choice, print, busy] = withRefs(visit, (): [Choice | undefined, string, boolean] => {
      const found = like ? chooseAgain(like, earlier?.source) : choose(target);
      return [found, found ? fingerprint(found.source) : "", !!found && isLoading(found.source.root)];
    });
    // A page that is being turned may be drawn in several goes.
    const ready = print && print !== unlike && !(unlike && (busy || print !== steady));
    steady = print;
    if (ready || visit.signal.aborted || performance.now() > deadline) {
      if (choice) works.set(visit.run, { source: choice.source });
      return { like: choice?.like ?? null, fingerprint: print, others: choice?.others ?? 0 };
    }
  }
}

async function gather(wish: Gather, visit: Visit): Promise<Gathering> {
  const work = workOf(visit);
  const fresh = !work.sweep;
  work.sweep ??= new Sweep(work.source, wish, visit);
  const { sweep, source } = work;
  if (fresh || wish.resume) work.running = fresh ? sweep.run() : sweep.resume();
  sweep.stopped ||= !!wish.stop;
  clearTimeout(work.timer);
  visit.signal.addEventListener("abort", () => halt(work));
  const ended = await Promise.race([work.running?.then(() => true), pause(ANSWER_MS)]);
  work.timer = setTimeout(halt, ABANDONED_MS, work);
  const total = withRefs(visit, () => {
    const range = ended ? statedRange(source.root) : undefined;
    return range?.shown === sweep.count ? range.total : source.total();
  });
  return { count: sweep.count, total: total ?? null, state: ended ? "ended" : "busy", grew: sweep.grew };
}

addHandlers({
  "page.nature": ({ ref }, visit) => {
    const subject = ref ? locate({ ref }, visit) : document.documentElement;
    return withRefs(visit, () => {
      const areaOf = (frame: Element) =>
        (boxOf(frame).right - boxOf(frame).left) * (boxOf(frame).bottom - boxOf(frame).top);
      const all = window.length ? (queryAll("iframe, frame") as HTMLIFrameElement[]) : [];
      const frames = all.filter((frame) => contains(subject, frame) && isVisible(frame) && !isSensitive(frame));
      const own = frames.find((frame) => frame === subject);
      const large = frames
        .filter((frame) => areaOf(frame) > LEAST_FRAME_AREA)
        .sort((one, other) => areaOf(other) - areaOf(one));
      return {
        pdf: document.contentType === "application/pdf",
        enter: own ? frameKey(own) : null,
        frames: large.map(frameKey),
      };
    });
  },

  "page.find_rows": findRows,
  "page.gather": gather,
  "page.take_bytes": takeBytes,

  "page.take_rows": async ({ start }, visit) => {
    const work = workOf(visit);
    const { source, sweep } = work;
    if (!sweep) throw new Failure("navigated", "The rows were let go of before they were taken. Try again.");
    const { columns, named, footer } = source.layout();
    const inOrder = (cells: Cells) => columns.map(({ at }) => cells[at] ?? "");
    const rows: string[][] = [];
    for (let chars = 0; chars < BATCH_CHARS && start + rows.length < sweep.rows.length; ) {
      const row = inOrder(sweep.rows[start + rows.length] ?? []);
      for (const text of row) chars += text.length + 3;
      rows.push(row);
    }
    const more = start + rows.length < sweep.rows.length;
    if (hasFoldedRows(source.root)) sweep.doubts.add("folded");
    if (!more) await sweep.goBack().finally(() => halt(work));
    const heads = columns.map(({ key, name }) => ({ key, name }));
    return {
      columns: heads,
      named,
      cards: source.cards,
      rows,
      more,
      footer: footer.map(inOrder),
      doubts: [...sweep.doubts],
    };
  },

  "page.find_pager": async ({ ref, like, seconds, first_ref = 0 }, visit) => {
    const given = ref ? locate({ ref }, visit) : undefined;
    const root = works.get(visit.run)?.source.root;
    const find = () => given ?? (like ? controlLike(like) : root && pagerBeside(root));
    // A control is often disabled while its page loads.
    const deadline = performance.now() + (seconds ?? 0) * 1_000;
    while (!withRefs(visit, () => working(find())) && performance.now() < deadline) await pause(POLL_MS);
    return withRefs(visit, (refs) => {
      refs.next = first_ref;
      const control = find();
      const usable = working(control);
      return {
        ref: usable ? refs.give(usable) : null,
        like: control ? (like ?? likenessOf(control)) : null,
        earlier: !like && !!root && hasEarlierPages(root),
        next_ref: refs.next,
      };
    });
  },
});
