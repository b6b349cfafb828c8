// The last pass: writes lines within a budget, gives out refs, and keeps page text from passing for the outline's own.
import { withoutRefs } from "../dom/names";
import type { Refs } from "../dom/refs";
import { CONTROL_ROLES } from "../dom/roles";
import { withoutSecrets } from "../dom/sensitive";
import { contains } from "../dom/tree";
import type { Line, Span } from "./layout";
import type { Place } from "./parts";
import { tokensIn } from "./tokens";

const REF_TOKENS = 5;
const REF_CHARS = 10;
const DEEPEST = 8;
const OWN_WORDS = [
  ...CONTROL_ROLES,
  ..."clickable draggable text image frame embed canvas video audio progressbar meter scroller table grid treegrid".split(
    " ",
  ),
  ..."row cell dialog alert status tooltip menu listbox tree navigation form heading".split(" "),
].join("|");
const LIKE_OWN_LINE = new RegExp(`^[\\s\\p{Cf}]*(#+(\\s|$)|[…\\\\]|\\.\\.\\. |cursor:|(${OWN_WORDS})(:| ?["“]))`, "u");
const ENDS_LIKE_ROLE = new RegExp(`\\b(${OWN_WORDS})\\s*$`);

export class Writer {
  readonly lines: string[] = [];
  /** The index of each frame's line. */
  readonly frames = new Map<Element, number>();
  readonly links = new Set<string>();
  tokens = 0;
  private chars = 0;
  /** Where a continued reading starts, until something past the heads around that place has been written. */
  resumedAt: Node | undefined;

  constructor(
    private readonly refs: Refs,
    private readonly budget: { tokens: number; chars: number },
  ) {}

  /** Gives the place of the first span that did not fit. It leaves `spare` tokens, and uses at most `most`. */
  write(lines: Line[], { spare = 0, most = Infinity, split = true } = {}): Place | undefined {
    const tokens = Math.min(this.budget.tokens - spare, this.tokens + most);
    const chars = this.budget.chars - spare * 4;
    for (const line of lines) {
      let [cost, length, count] = [1, Math.min(line.depth, DEEPEST) + 2, 0];
      // A line is kept for the next page only if this one is well filled, so that paging always moves on.
      const roomy = this.tokens <= Math.max(tokens / 2, 0) && this.chars <= Math.max(chars / 2, 0);
      const mustStart = split && (roomy || !!this.resumedAt);
      for (const span of line.spans) {
        const own = span.text + (span.after ?? "");
        const [spanCost, spanLength] = span.role ? [REF_TOKENS, REF_CHARS] : [0, 0];
        const ownCost = tokensIn(own);
        const over =
          this.tokens + cost + spanCost + ownCost > tokens || this.chars + length + spanLength + own.length > chars;
        if (over && (count || !mustStart) && !this.resumedAt && !span.trails) break;
        if (this.resumedAt && !isHeadAround(span, this.resumedAt)) this.resumedAt = undefined;
        cost += spanCost + ownCost;
        length += spanLength + own.length;
        count++;
      }
      const whole = count === line.spans.length;
      if (!whole && !mustStart) return line.spans[0];
      this.add({ depth: line.depth, spans: whole ? line.spans : line.spans.slice(0, count) });
      this.tokens += cost;
      this.chars += length;
      if (!whole) return line.spans[count];
    }
    return undefined;
  }

  private add(line: Line): void {
    for (const { node, role } of line.spans) {
      if (role === "frame") this.frames.set(node as Element, this.lines.length);
      else if (role === "link" && node instanceof HTMLAnchorElement && this.links.size < 500) this.links.add(node.href);
    }
    this.lines.push(
      " ".repeat(Math.min(line.depth, DEEPEST)) + textOf(line.spans, (element) => this.refs.give(element)),
    );
  }
}

function isHeadAround({ node, fromPage }: Span, place: Node): boolean {
  return !fromPage && node instanceof Element && contains(node, place);
}

export function textOf(spans: Span[], refOf: (element: Element) => string): string {
  let [text, pageText] = ["", ""];
  // Adjacent pieces are made safe together: a ref or a card number may be spread over several nodes.
  const flush = () => {
    if (!pageText) return;
    const safe = withoutRefs(withoutSecrets(pageText))
      .replace(/\p{Cc}/gu, " ")
      .replaceAll("\u00a0", " ");
    text += !text && LIKE_OWN_LINE.test(safe) ? `\\${safe}` : safe;
    pageText = "";
  };
  for (const span of spans) {
    if (span.fromPage) {
      pageText += span.text;
      continue;
    }
    const needsRole = span.role === "link" && ENDS_LIKE_ROLE.test(pageText.slice(-20));
    flush();
    text += needsRole ? span.text.replace(/^ ?"/, ' link "') : span.text;
    if (span.role) text += ` [${refOf(span.node as Element)}]${span.after ?? ""}`;
  }
  flush();
  return text.toWellFormed();
}
