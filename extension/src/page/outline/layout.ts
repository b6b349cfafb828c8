// The third pass: lays parts out as lines. A row is one line, and links stay in their sentences.
import type { Box } from "../dom/boxes";
import { givenName, nameOf, quote, shorten } from "../dom/names";
import { levelOf } from "../dom/roles";
import { withoutSecrets } from "../dom/sensitive";
import { columnsSkipped } from "./columns";
import { counted, quoted, rowCount, statesOf } from "./facts";
import { type Gap, type Group, type Item, isGap, type Part, type Place, solid, wordsIn } from "./parts";

/** Text from the page, which is made safe when it is written, or the outline's own words. */
export interface Span extends Place {
  text: string;
  fromPage?: boolean;
  /** The parent that the text had, which may outlast it. */
  holder?: Node | null;
  /** `node` gets a ref, written after `text`. */
  role?: string;
  after?: string;
  /** It follows what its node holds, so no reading can go on from it. */
  trails?: boolean;
}

export interface Line {
  depth: number;
  spans: Span[];
}

const WITHOUT_REF = new Set(["alert", "status", "tooltip", "navigation", "menu", "listbox", "tree", "form"]);
const TABLES = new Set(["table", "grid", "treegrid"]);
const STRENGTH = { space: 1, box: 2, block: 3 };

export function layOut(parts: Part[], depth = 0): Line[] {
  const layout = new Layout(depth);
  layout.add(parts);
  return layout.lines;
}

/** A line of the outline's own. */
export function note(text: string, depth = 0): Line {
  return { depth, spans: [{ node: document, offset: 0, text }] };
}

export function labelled(node: Element, role: string, name: string, facts: string[] = []): Span {
  const shown = name && quote(withoutSecrets(name));
  const text = role === "link" && name ? shown : name ? `${role} ${shown}` : role;
  return { node, offset: 0, text, role, after: facts.length ? ` ${facts.join(" ")}` : "" };
}

class Layout {
  readonly lines: Line[] = [];
  private line: Line | undefined;
  private gap: Gap | undefined;
  private lastBox: Box | undefined;
  /** Inside a row or a heading, blocks do not start new lines. */
  private oneLine = 0;
  private inRow = false;
  private led = false;

  constructor(private depth: number) {}

  add(parts: Part[]): void {
    for (const part of parts) {
      if (isGap(part)) this.widen(part);
      else if (part.kind === "item") this.addItem(part);
      else if (part.kind === "group") this.addGroup(part);
      else if (/[^ ]/.test(part.text)) {
        if (part.text.startsWith(" ")) this.widen("space");
        const trimmed = part.text.replace(/^ | $/g, "");
        const plain = this.inRow ? trimmed.replace(/(?<!\S)\|(?!\S)/g, "\\|") : trimmed;
        const text = part.struck ? `~~${plain}~~` : plain;
        this.put(
          { node: part.node, offset: part.offset, text, fromPage: true, holder: part.node.parentNode },
          part.box,
        );
        if (part.text.endsWith(" ")) this.widen("space");
        this.led = !!part.leads;
      }
    }
  }

  private widen(gap: Gap): void {
    if (!this.gap || STRENGTH[gap] > STRENGTH[this.gap]) this.gap = gap;
  }

  private put(span: Span, box?: Box): void {
    const last = this.line?.spans.at(-1);
    const sameText = last?.node === span.node;
    const beside = !sameText && box && this.lastBox && isBeside(this.lastBox, box);
    if (this.gap === "block" && !this.oneLine && !beside && !this.led) this.line = undefined;
    this.led = false;
    if (this.line && last) {
      const bothText = last.fromPage && span.fromPage;
      const apart = this.gap === "block" && bothText && box && this.lastBox && box.left - this.lastBox.right > 12;
      const touching =
        !this.gap && (bothText || (span.fromPage ? /^[.,;:!?)]/.test(span.text) : last.text.endsWith("(")));
      if (!touching) span.text = `${apart && !this.oneLine ? " | " : " "}${span.text}`;
      else if (!sameText && box && this.lastBox) span.text = joint(last.text, span.text, this.lastBox, box) + span.text;
      this.line.spans.push(span);
    } else {
      this.line = { depth: this.depth, spans: [span] };
      this.lines.push(this.line);
    }
    this.gap = undefined;
    this.lastBox = box;
  }

  private endLine(): void {
    if (!this.oneLine) this.line = undefined;
    this.led = false;
    this.gap = "space";
  }

  private nest(parts: Part[]): void {
    this.endLine();
    this.depth++;
    this.add(parts);
    this.depth--;
    this.endLine();
  }

  private addItem({ node, role, name, facts, box, children }: Item): void {
    const inside = solid(children);
    if (role === "frame") {
      this.line = undefined;
      this.put(labelled(node, role, name));
      this.line = undefined;
      return;
    }
    const span = labelled(node, role, role === "image" ? shorten(name, 100) : name, facts);
    this.put(/^(image|progressbar|meter)$/.test(role) ? { node, offset: 0, text: span.text + span.after } : span, box);
    const brief =
      inside.length <= (role === "textbox" && children.includes("block") ? 1 : 2) &&
      inside.every((part) => (part.kind === "words" ? part.text.length < 60 : !part.children.length));
    if (inside.length && brief) this.inOneLine(["space", ...children]);
    else if (inside.length) this.nest(children);
  }

  private inOneLine(parts: Part[]): void {
    this.oneLine++;
    this.add(parts);
    this.oneLine--;
  }

  private addGroup(group: Group): void {
    const { node, role, children } = group;
    if (role === "cell") {
      this.addOneLine(group, "cell");
      this.widen("space");
      return;
    }
    this.endLine();
    if (role === "row") this.addRow(group);
    else if (role === "list") this.nest(children);
    else if (role === "heading") {
      this.put({ node, offset: 0, text: "#".repeat(levelOf(node)) });
      this.widen("space");
      this.addOneLine(group, "clickable");
    } else {
      this.put(headOf(group));
      this.nest(children);
    }
    this.endLine();
  }

  /** One that can be clicked is written as a control, unless it holds controls of its own. */
  private addOneLine({ node, role, active, children, facts }: Group, activeRole: string): void {
    const states = statesOf(node, role);
    if (active && solid(children).every((part) => part.kind === "words")) {
      this.put(labelled(node, activeRole, wordsIn(children), states));
      return;
    }
    this.inOneLine(children);
    if (!solid(children).length && facts.length) this.put({ node, offset: 0, text: facts.join(" ") });
    if (states.length) this.put({ node, offset: 0, text: `(${states.join(" ")})`, trails: true });
  }

  private addRow({ node, children, active }: Group): void {
    const states = statesOf(node, "row");
    if (active || states.length) this.put(labelled(node, "row", "", states));
    let cells = 0;
    this.inRow = true;
    this.oneLine++;
    for (const part of children) {
      if (isGap(part)) continue;
      const isCell = part.kind === "group" && part.role === "cell";
      const edges = isCell ? Math.min(cells++, 1) + columnsSkipped(part.node) : 0;
      if (edges) this.put({ node: part.node, offset: 0, text: "| ".repeat(edges).trimEnd() });
      this.add(["space", part]);
    }
    this.oneLine--;
    this.inRow = false;
  }
}

function headOf({ node, role, facts, active }: Group): Span {
  const isTable = TABLES.has(role);
  const name = role === "scroller" || !givenName(node) ? "" : nameOf(node).replace(/ navigation$/i, "");
  const size = node.firstElementChild?.ariaSetSize ?? node.firstElementChild?.firstElementChild?.ariaSetSize;
  const count = isTable ? [counted(rowCount(node), "row")] : Number(size) > 0 ? [counted(Number(size), "item")] : [];
  const all = [...count, ...facts];
  if (!WITHOUT_REF.has(role) || all.length || active)
    return labelled(node, role, name, all.length ? [all.join(", ")] : []);
  return { node, offset: 0, text: name ? `${role} ${quoted(name, 60)}:` : `${role}:` };
}

/** Texts with no white space between them may still be drawn apart, or raised: 19 and a small 99 are not 1999. */
function joint(before: string, after: string, last: Box, next: Box): string {
  const edge = before.slice(-1) + after.charAt(0);
  if (/\d\d/.test(edge) && next.bottom < last.bottom - 2) return "^";
  return next.left - last.right > 3 && /^[\p{L}\p{N}\p{Sc}%]+$/u.test(edge) ? " " : "";
}

/** Blocks that a person reads as one line, such as the cells of a row made with flexbox. */
function isBeside(last: Box, next: Box): boolean {
  const [lastHeight, nextHeight] = [last.bottom - last.top, next.bottom - next.top];
  const offCentre = Math.abs(last.top + last.bottom - next.top - next.bottom) / 2;
  const sideways = next.left >= last.right - 2 || next.right <= last.left + 2;
  return sideways && Math.max(lastHeight, nextHeight) < 64 && offCentre < Math.min(lastHeight, nextHeight) / 2;
}
