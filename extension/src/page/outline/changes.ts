// What has changed since a run last looked: lines that are new on screen, lines that are gone, and news off screen.
import { boxOf, overlaps } from "../dom/boxes";
import { shorten } from "../dom/names";
import type { Refs } from "../dom/refs";
import { isOmitted } from "../dom/sensitive";
import { contains, parentOf } from "../dom/tree";
import { isObservable, isVisible } from "../dom/visible";
import { Walk } from "./build";
import { counted, quoted } from "./facts";
import { type Line, layOut, note, type Span } from "./layout";
import { prune } from "./prune";
import type { Screen } from "./screen";
import { textOf, type Writer } from "./write";

const MOST_TOUCHED = 200;
const MOST_OFF_SCREEN = 6;
const OFF_SCREEN_TOKENS = 120;
const MOST_GONE = 3;
const WATCHED: MutationObserverInit = {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["hidden", "open", "aria-invalid", "style", "class"],
  attributeOldValue: true,
};

interface Seen {
  key: string;
  spans: Span[];
}

/** One run's memory of the screen. */
export class Baseline {
  private seen: Seen[] = [];
  private readonly touched = new Set<Element>();
  private readonly observer = new MutationObserver((records) => this.note(records));

  remember(screen: Screen, refs: Refs): void {
    const seen = screen.lines.map(({ spans }) => ({ key: keyOf(spans, refs), spans }));
    // What a dialog covers is no news when the dialog closes.
    const keys = new Set(seen.map(({ key }) => key));
    const behind = screen.covered
      ? this.seen.filter(({ key, spans }) => !keys.has(key) && !spans.some(hasVanished))
      : [];
    this.seen = [...seen, ...behind];
    this.observer.takeRecords();
    this.touched.clear();
    for (const root of [document, ...screen.walk.shadowRoots]) this.observer.observe(root, WATCHED);
  }

  stopWatching(): void {
    this.observer.disconnect();
  }

  /** The fields in `filled` hold what the model has just put there, which is no news. */
  report(screen: Screen, refs: Refs, filled: Set<Node>, writer: Writer): void {
    const unmatched = Map.groupBy(this.seen, ({ key, spans }) =>
      holdsAny(spans, filled) ? maskedKey(spans, filled, refs) : key,
    );
    const shown = new Set(screen.lines.map(({ spans }) => spans[0]?.node));
    const earlier = screen.lines.map(({ spans }) =>
      takeSame(unmatched.get(maskedKey(spans, filled, refs)) ?? [], shown),
    );
    const fresh = screen.lines.filter((_, at) => !earlier[at]);
    const moved = movedLines(screen.lines, earlier, this.seen);
    const reordered = moved.length ? [note("… now in this order:"), ...moved] : [];
    const cut = writer.write([...withContext(fresh, screen.lines), ...reordered], { spare: 60 });
    if (cut) writer.write([note("… more has changed; take a snapshot")]);
    const gone = goneLine([...unmatched.values()].flat(), screen);
    writer.write(gone, { split: false });
    const elsewhere = this.offScreen(screen);
    if (elsewhere.length) {
      writer.write([note("… changed off screen:"), ...elsewhere], { most: OFF_SCREEN_TOKENS, split: false });
    }
    this.remember(screen, refs);
  }

  private note(records: MutationRecord[]): void {
    for (const record of records) {
      if (this.touched.size >= MOST_TOUCHED) break;
      const nodes = record.type === "childList" ? record.addedNodes : mayReveal(record) ? [record.target] : [];
      for (const node of nodes) {
        const element = node instanceof Element ? node : node.parentElement;
        if (element && this.touched.size < MOST_TOUCHED) this.touched.add(element);
      }
    }
  }

  private offScreen({ page, lines }: Screen): Line[] {
    this.note(this.observer.takeRecords());
    const away = [...this.touched].filter(
      (element) =>
        element.isConnected && isVisible(element) && !overlaps(boxOf(element), page.screen) && !isOmitted(element),
    );
    // A popup's wrapper has no box where the popup is drawn, and a select's line already lists its options.
    const shown = away.length ? lines.flatMap(({ spans }) => spans.map(({ node }) => node)) : [];
    const isTold = (element: Element) => element.matches("select *") || shown.some((node) => element.contains(node));
    const untold = away.filter((element) => !isTold(element));
    const outermost = untold.filter((element) => !untold.some((other) => other !== element && other.contains(element)));
    const urgent = (element: Element) => Number(element.closest("[role=alert], [role=status], [aria-live]") !== null);
    const chosen = outermost.sort((a, b) => urgent(b) - urgent(a)).slice(0, MOST_OFF_SCREEN);
    return chosen.flatMap((element) => layOut(prune(new Walk({ tokens: 60 }).read(element, page)), 1));
  }
}

/** Styles and classes change all the time. They are news only if the old one looks as if it hid the element. */
function mayReveal({ attributeName, oldValue, target }: MutationRecord): boolean {
  if (attributeName !== "style" && attributeName !== "class") return true;
  const hides = /none|hidden|hide|invisible/;
  return hides.test(oldValue ?? "") && !hides.test((target as Element).getAttribute(attributeName) ?? "");
}

/** A line that has only left the screen is not the one that reads the same in the next record. */
function takeSame(alike: Seen[], shown: Set<Node | undefined>): Seen | undefined {
  const at = alike.findIndex(({ spans: [head] }) => !head || shown.has(head.node) || hasVanished(head));
  return at < 0 ? undefined : alike.splice(at, 1)[0];
}

function keyOf(spans: Span[], refs: Refs): string {
  return spans
    .map((span) => (span.role ? `${span.text}[${refs.known(span.node as Element)}]${span.after}` : span.text))
    .join("");
}

function holdsAny(spans: Span[], nodes: Set<Node>): boolean {
  return nodes.size > 0 && spans.some(({ node }) => nodes.has(node));
}

function maskedKey(spans: Span[], filled: Set<Node>, refs: Refs): string {
  const withoutValue = (span: Span) =>
    filled.has(span.node)
      ? { ...span, after: span.after?.replace(/ (=|hint|or)( ("(\\.|[^"\\])*"|•+))+/g, "") ?? "" }
      : span;
  return keyOf(holdsAny(spans, filled) ? spans.map(withoutValue) : spans, refs);
}

/** The stretch of the screen within which lines have changed places, with the line before it. */
function movedLines(lines: Line[], earlier: (Seen | undefined)[], seen: Seen[]): Line[] {
  // Of lines that read alike, there is no telling which is which.
  const alike = Map.groupBy(seen, ({ key }) => key);
  const now = earlier.filter((line) => line && alike.get(line.key)?.length === 1);
  const kept = new Set(now);
  const before = seen.filter((line) => kept.has(line));
  const displaced = now.filter((line, at) => line !== before[at]);
  if (!displaced.length) return [];
  return lines.slice(Math.max(earlier.indexOf(displaced[0]) - 1, 0), earlier.indexOf(displaced.at(-1)) + 1);
}

/** Adds the heads of the dialogs, tables and menus that the new lines stand in. */
function withContext(fresh: Line[], all: Line[]): Line[] {
  const wanted = new Set(fresh);
  let depth = 0;
  for (const line of all.toReversed()) {
    if (line.depth < depth) wanted.add(line);
    if (wanted.has(line)) depth = line.depth;
  }
  return all.filter((line) => wanted.has(line));
}

function hasVanished({ node }: Span): boolean {
  const element = node instanceof Element ? node : parentOf(node);
  return !node.isConnected || !element || !isObservable(element);
}

/** What was replaced where it stood, scrolled away or covered is not gone. */
function goneLine(missing: Seen[], screen: Screen): Line[] {
  const shown = new Set<Node | null>();
  for (const { spans } of screen.lines) for (const { node } of spans) shown.add(node).add(node.parentNode);
  const isGone = (span: Span) => {
    const replaced = !span.node.isConnected && span.holder && shown.has(span.holder);
    return !replaced && !shown.has(span.node) && hasVanished(span);
  };
  const lines = missing.map(({ spans }) => spans.filter(isGone)).filter((spans) => spans.length);
  const dialogs = lines.flatMap(([head]) => (head?.role === "dialog" ? [head.node as Element] : []));
  const apart = lines.filter(
    ([head]) => !dialogs.some((dialog) => head && dialog !== head.node && contains(dialog, head.node)),
  );
  if (!apart.length) return [];
  const brief = (spans: Span[]) => {
    const text = textOf(
      spans.map(({ role, ...span }) => span),
      () => "",
    ).trim();
    return spans.some((span) => span.fromPage) || text.length > 60
      ? quoted(shorten(text.replaceAll('"', ""), 40))
      : text;
  };
  const others = apart.length > MOST_GONE ? ` and ${counted(apart.length - MOST_GONE, "more line")}` : "";
  return [note(`… gone: ${apart.slice(0, MOST_GONE).map(brief).join(", ")}${others}`)];
}
