// The tree that is built from the page, pruned, and then laid out as lines.
import type { Box } from "../dom/boxes";
import { squeeze } from "../dom/names";

/** Where a reading can be taken up again. */
export interface Place {
  node: Node;
  offset: number;
}

export interface Words extends Place {
  kind: "words";
  text: string;
  box: Box;
  struck?: boolean;
  /** It stays on the line of what follows, as an item's number does. */
  leads?: boolean;
}

/** A control, an image or a frame. Its children are what it shows beyond its name. */
export interface Item {
  kind: "item";
  node: Element;
  role: string;
  name: string;
  /** Its value and states, safe to write as they are. */
  facts: string[];
  box: Box;
  children: Part[];
}

/** A heading, table, row, cell, dialog, landmark or scroller. */
export interface Group {
  kind: "group";
  node: Element;
  role: string;
  facts: string[];
  /** It can be clicked or dragged as a whole. */
  active: boolean;
  children: Part[];
}

/** The edge of a block, the edge of a box within a line, or white space. */
export type Gap = "block" | "box" | "space";
export type Part = Words | Item | Group | Gap;

export function isGap(part: Part): part is Gap {
  return typeof part === "string";
}

export function* eachPart(parts: Part[]): Generator<Words | Item | Group> {
  for (const part of parts) {
    if (isGap(part)) continue;
    yield part;
    if (part.kind !== "words" && part.children.length) yield* eachPart(part.children);
  }
}

export function solid(parts: Part[]): (Words | Item | Group)[] {
  return parts.filter((part) => typeof part !== "string");
}

export function wordsIn(parts: Part[]): string {
  return squeeze(parts.map((part) => (isGap(part) ? " " : part.kind === "words" ? part.text : "")).join(""));
}
