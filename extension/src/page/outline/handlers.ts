// The host's three questions about what a document shows.
import type { FrameEntry, Look, Outline } from "../../protocol.generated";
import { Failure } from "../../rpc";
import { takeSpoiled } from "../act/values";
import { type Box, boxOf, intersection, overlaps } from "../dom/boxes";
import { locate } from "../dom/locate";
import { shorten, squeeze, withoutRefs } from "../dom/names";
import { type Refs, withRefs } from "../dom/refs";
import { roleOf } from "../dom/roles";
import { isOmitted, isSensitive, WITHHELD, withoutSecrets } from "../dom/sensitive";
import { pageSetting } from "../dom/setting";
import { queryAll } from "../dom/tree";
import { isVisible } from "../dom/visible";
import { frameKey } from "../frames";
import { onRelease, type PageHandlers, type Visit } from "../visit";
import { Walk } from "./build";
import { Baseline } from "./changes";
import { counted, labelOf, quoted } from "./facts";
import { matchingLines, mayHold } from "./find";
import { type Line, layOut, note } from "./layout";
import { writeRest } from "./map";
import { elementSaying, textAskedBy } from "./named";
import type { Place } from "./parts";
import { prune } from "./prune";
import { readScreen } from "./screen";
import { sectionOf } from "./sections";
import { tokensIn } from "./tokens";
import { textOf, Writer } from "./write";

const NOTE_TOKENS = 20;
const LONGEST_URL = 160;

interface Memory {
  baseline: Baseline;
  places: { node: WeakRef<Place["node"]>; offset: Place["offset"] }[]; // of cursors, which must not keep an old view alive
}

const memories = new Map<string, Memory>();

onRelease((run, ended) => {
  memories.get(run)?.baseline.stopWatching();
  if (ended) memories.delete(run);
});

/** One answer in the making. */
class Answer {
  readonly writer: Writer;
  readonly memory: Memory;
  private readonly title = squeeze(withoutSecrets(document.title)).slice(0, 200).toWellFormed();
  private readonly heading = `${quoted(this.title, 70)} ${shownUrl()}`.replace(/^"" /, "");

  constructor(
    readonly look: Look,
    readonly refs: Refs,
    visit: Visit,
  ) {
    refs.next = look.first_ref;
    const room = { tokens: look.tokens - tokensIn(this.heading), chars: look.chars - this.heading.length };
    this.writer = new Writer(refs, room);
    this.memory = memories.get(visit.run) ?? { baseline: new Baseline(), places: [] };
    memories.set(visit.run, this.memory);
  }

  get from(): Place | undefined {
    if (this.look.resume == null) return undefined;
    const place = this.memory.places[this.look.resume];
    const node = place?.node.deref();
    if (!place || !node?.isConnected) throw changedUnderCursor();
    this.writer.resumedAt = node;
    return { node, offset: place.offset };
  }

  /** `unlisted` are lines that were read but not written, whose frames may still have something to say. */
  finish(rest?: Place, unlisted: Line[] = []): Outline {
    const { writer } = this;
    const frames = [...writer.frames].map(([frame, line]) => this.entry(frame, line, writer.lines[line]?.trim() ?? ""));
    for (const { spans } of unlisted) {
      const frame = spans[0]?.role === "frame" && (spans[0].node as Element);
      if (!frame || writer.frames.has(frame) || frames.length >= 20) continue;
      frames.push(
        this.entry(
          frame,
          null,
          textOf(spans, (element) => this.refs.give(element)),
        ),
      );
    }
    return {
      title: this.title,
      url: addressWithoutSecrets(),
      heading: this.heading,
      lines: writer.lines,
      tokens: Math.ceil(writer.tokens + tokensIn(this.heading)),
      frames: frames.filter(({ ref }) => !isSensitive(this.refs.element(ref))),
      links: [...writer.links],
      rest: rest ? this.memory.places.push({ node: new WeakRef(rest.node), offset: rest.offset }) - 1 : null,
      enter: null,
      next_ref: this.refs.next,
    };
  }

  private entry(frame: Element, line: number | null, label: string): FrameEntry {
    const [box, screen] = [boxOf(frame), this.look.window ?? pageSetting().screen];
    const shown = intersection(box, screen);
    const [x, y] = [box.left + frame.clientLeft, box.top + frame.clientTop];
    const window: Box = { left: shown.left - x, top: shown.top - y, right: shown.right - x, bottom: shown.bottom - y };
    const key = frameKey(frame as HTMLIFrameElement);
    return { key, ref: this.refs.give(frame), label, line, window: overlaps(box, screen) ? window : null };
  }
}

function changedUnderCursor(): Failure {
  return new Failure("stale_cursor", "The page has changed where the cursor stood. Start again without it.");
}

/** A form that is sent by GET puts its fields in the address. */
function addressWithoutSecrets(): string {
  return location.href.replace(/[^/?#&=]+/g, (part) => {
    const plain = new URLSearchParams(`v=${part}`).get("v") ?? "";
    return withoutSecrets(plain) === plain ? part : WITHHELD;
  });
}

function shownUrl(): string {
  return shorten(withoutRefs(addressWithoutSecrets()), LONGEST_URL);
}

function unseenNote(count: number): Line[] {
  return count ? [note(`… ${counted(count, "invisible text")} left out`)] : [];
}

function lookAtScreen(answer: Answer): Outline {
  const { writer, from } = answer;
  const screen = readScreen(answer.look.window);
  const rest = writer.write(from ? linesFrom(screen.lines, from) : screen.lines, { spare: NOTE_TOKENS });
  if (!rest) {
    if (screen.covered) writer.write([note("… the dialog covers the page; all reads behind it")], { split: false });
    else writeRest(screen, writer);
    writer.write(unseenNote(screen.walk.unseen), { split: false });
  }
  const outline = answer.finish(rest);
  answer.memory.baseline.remember(screen, answer.refs);
  return outline;
}

function linesFrom(lines: Line[], { node, offset }: Place): Line[] {
  for (const [index, { depth, spans }] of lines.entries()) {
    const at = spans.findIndex((span) => span.node === node && span.offset >= offset);
    if (at >= 0) return [{ depth, spans: spans.slice(at) }, ...lines.slice(index + 1)];
  }
  throw changedUnderCursor();
}

function readRegion(answer: Answer, root: Element): Outline {
  const { look, writer } = answer;
  if (root instanceof HTMLSelectElement && !isSensitive(root)) return listOptions(answer, root);
  const section = roleOf(root) === "heading" ? sectionOf(root) : undefined;
  const start = section?.blocks[0] && { node: section.blocks[0], offset: 0 };
  const scope = look.find ? { mayMatter: mayHold(look.find) } : { tokens: Math.min(look.tokens, look.chars / 2) };
  const from = answer.from;
  const walk = new Walk({ ...scope, from: look.find ? start : (from ?? start), until: section?.until });
  const all = layOut(prune(walk.read(section?.parent ?? root, pageSetting())));
  let lines = look.find ? matchingLines(all, look.find) : all;
  if (from && look.find) lines = linesFrom(lines, from);
  if (root instanceof HTMLAnchorElement && root.href && !look.find && !isSensitive(root)) {
    lines.push(note(`to ${quoted(root.href, 1_000)}`, 1));
  }
  const rest = writer.write(lines, { spare: NOTE_TOKENS }) ?? walk.stoppedAt;
  if (!look.find) writer.write(unseenNote(walk.unseen), { split: false });
  return answer.finish(rest, look.find && !rest ? all : []);
}

function listOptions(answer: Answer, select: HTMLSelectElement): Outline {
  const wanted = answer.look.find?.toLowerCase() ?? "";
  const options = [...select.options].filter((option) => labelOf(option).toLowerCase().includes(wanted));
  const lines = options.map((option) => {
    const states = `${option.selected ? " selected" : ""}${option.disabled ? " disabled" : ""}`;
    return { depth: 0, spans: [{ node: option, offset: 0, text: `option ${quoted(labelOf(option))}${states}` }] };
  });
  return answer.finish(answer.writer.write(answer.from ? linesFrom(lines, answer.from) : lines));
}

export const outlineHandlers = {
  "page.snapshot": (look, visit) =>
    withRefs(visit, (refs) => {
      const answer = new Answer(look, refs, visit);
      const root = look.root ? refs.element(look.root) : document.documentElement;
      if (roleOf(root) === "frame") {
        if (isSensitive(root)) throw new Failure("not_allowed", "That frame is private, and cannot be read.");
        return { ...answer.finish(), enter: frameKey(root as HTMLIFrameElement) };
      }
      if (document.contentType === "application/pdf") {
        answer.writer.write([note("… a PDF; app_extract reads its text, and app_capture shows it")]);
        return answer.finish();
      }
      if (look.resume == null) refs.shown.clear();
      // A tab that the browser restored has no size, and so no screen, until it is shown.
      const inOrder = look.root || look.all || look.find || (window === top && !innerWidth);
      return inOrder ? readRegion(answer, root) : lookAtScreen(answer);
    }),

  "page.changes": (look, visit) =>
    withRefs(visit, (refs) => {
      const answer = new Answer(look, refs, visit);
      const screen = readScreen(look.window);
      const filled = new Set<Node>(refs.holding(look.filled).map(([, element]) => element));
      const spoiled = takeSpoiled().filter((field) => !isOmitted(field));
      const lines = spoiled.flatMap((field) => layOut(prune(new Walk({ tokens: 60 }).read(field, screen.page)), 1));
      if (lines.length)
        answer.writer.write([note("… no longer as it was filled:"), ...lines], { most: 200, split: false });
      for (const field of spoiled) filled.add(field);
      answer.memory.baseline.report(screen, refs, filled, answer.writer);
      return answer.finish(undefined, screen.lines);
    }),

  "page.match": ({ selector, first_ref }, visit) =>
    withRefs(visit, (refs) => {
      refs.next = first_ref;
      try {
        const text = textAskedBy(selector);
        return {
          ref: refs.give(text ? elementSaying(text) : locate({ selector }, visit)),
          frames: [],
          next_ref: refs.next,
        };
      } catch (failure) {
        if (!(failure instanceof Failure && failure.code === "no_match")) throw failure;
        const frames = queryAll("iframe, frame").filter((frame) => isVisible(frame) && !isSensitive(frame));
        return { ref: null, frames: frames.map((frame) => frameKey(frame as HTMLIFrameElement)), next_ref: refs.next };
      }
    }),
} satisfies PageHandlers;
