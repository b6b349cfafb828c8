// Picks the lines that hold a text, and gives the text a ref. It searches only what an outline would show.
import { quote, squeeze } from "../dom/names";
import { withoutSecrets } from "../dom/sensitive";
import { closest, contains, parentOf } from "../dom/tree";
import type { Line, Span } from "./layout";

const AROUND = 60;
const LONG_LINE = 12; // spans
const UNWRITTEN = /<\w+-|<(input|textarea|select|iframe|slot)|(alt|title|aria-label)=/;

export function comparable(text: string): string {
  return text.toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replaceAll("\u00a0", " ");
}

/** A quick test for rows and list items, which errs towards yes. */
export function mayHold(query: string): (member: Element) => boolean {
  const [word = ""] = comparable(query)
    .split(/[^\p{L}\p{N}]+/u)
    .sort((a, b) => b.length - a.length);
  return (member) =>
    !/^(tr|li)$/.test(member.localName) ||
    comparable(member.textContent).includes(word) ||
    UNWRITTEN.test(member.outerHTML);
}

export function matchingLines(lines: Line[], query: string): Line[] {
  const wanted = comparable(squeeze(query));
  const holds = (text: string) => comparable(text).includes(wanted);
  return lines.flatMap((line) => {
    if (!holds(plainText(line.spans))) return [];
    const spans = runsOf(line.spans).map((run) => (run[0]?.fromPage ? textSpan(run, wanted) : (run[0] as Span)));
    const hits = spans.map((span) => span.role === "text" || (!span.fromPage && holds(plainText([span]))));
    if (!hits.includes(true) && !holds(withoutSecrets(plainText(spans)))) return [];
    const near = (_: Span, at: number) => hits.slice(Math.max(at - 2, 0), at + 3).includes(true);
    const kept = spans.length > LONG_LINE && hits.includes(true) ? spans.filter(near) : spans;
    return [{ depth: 0, spans: kept.map((span, at) => (at ? span : { ...span, text: span.text.trimStart() })) }];
  });
}

function plainText(spans: Span[]): string {
  const own = (span: Span) =>
    [...`${span.text}${span.after ?? ""}`.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, name = ""]) => ` ${name}`).join("");
  return squeeze(spans.map((span) => (span.fromPage ? span.text : own(span).replace(/\\(.)/g, "$1"))).join(""));
}

/** Adjacent texts go together, unless a column parts them. Every other span stands alone. */
function runsOf(spans: Span[]): Span[][] {
  const runs: Span[][] = [];
  for (const span of spans) {
    const last = runs.at(-1);
    if (span.fromPage && last?.[0]?.fromPage && !span.text.startsWith(" | ")) last.push(span);
    else runs.push([span]);
  }
  return runs;
}

function textSpan(run: Span[], wanted: string): Span {
  const first = run[0] as Span;
  const raw = run.map((span) => span.text).join("");
  const text = withoutSecrets(raw);
  const at = comparable(text).indexOf(wanted);
  const [from, to] = [Math.max(at - AROUND, 0), Math.max(at, 0) + wanted.length + AROUND];
  const excerpt = `${from ? "…" : ""}${text.slice(from, to)}${to < text.length ? "…" : ""}`;
  if (at < 0) return { ...first, text: excerpt };
  const start = text === raw ? at : 0;
  const [opening, closing] = [start, start + wanted.length - 1].map((offset) => spanAt(run, offset).node);
  const holder = closest(
    opening as Node,
    (element) => contains(element, closing as Node) && element.localName !== "slot",
  );
  const column = excerpt.startsWith(" | ") ? "| " : "";
  const node = holder ?? parentOf(first.node) ?? first.node;
  return { node, offset: 0, text: ` ${column}text ${quote(excerpt.slice(column.length).trim())}`, role: "text" };
}

function spanAt(run: Span[], offset: number): Span {
  let end = 0;
  for (const span of run) {
    end += span.text.length;
    if (offset < end) return span;
  }
  return run.at(-1) as Span;
}
