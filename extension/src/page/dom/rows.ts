// Which record a control belongs to. Lists hand the same elements to other records as they scroll, sort or shrink,
// and one "Delete" looks like the next.
import { perReading } from "./memo";
import { shorten, squeeze } from "./names";
import { isSensitive, withoutSecrets } from "./sensitive";
import { parentOf, shadowRootOf } from "./tree";

const ROW = "tr, li, article, [role=row], [role=listitem], [role=article], [role=treeitem]";
const NOT_IDENTITY = /^(textarea|select|script|style)$/;
const AGE = /\b(\d+|an?|a few) ?(s|sec|second|m|min|minute|h|hr|hour)s? ago\b|\bjust now\b/gi;
const MOST_TEXTS = 12;
const MOST_LEVELS = 10;

export interface Row {
  texts: string[];
  neighbours: string[][];
}

const textNodesIn = perReading((row: Element): Text[] => {
  const found: Text[] = [];
  const gather = (parent: Node) => {
    for (let node = parent.firstChild; node && found.length < MOST_TEXTS; node = node.nextSibling) {
      if (node instanceof Text) {
        if (/\S/.test(node.data)) found.push(node);
      } else if (node instanceof Element && !NOT_IDENTITY.test(node.localName)) {
        if (node.hasAttribute("contenteditable")) continue;
        const root = node.localName.includes("-") && shadowRootOf(node);
        if (root) gather(root);
        gather(node);
      }
    }
  };
  const root = row.localName.includes("-") && shadowRootOf(row);
  if (root) gather(root);
  gather(row);
  return found;
});

const textsIn = perReading((row: Element) => textNodesIn(row).map((node) => node.data.slice(0, 200).replace(AGE, "")));

/** The nearest row or list item that says more than the element does; failing that, a block that repeats. */
function rowElementOf(element: Element): Element | null {
  let repeated: Element | null = null;
  let at = parentOf(element);
  for (let level = 0; at && at !== document.body && level < MOST_LEVELS; level++, at = parentOf(at)) {
    const kind = kindOf(at);
    if (!kind || (repeated && kind === "repeated")) continue;
    const saysMore = textNodesIn(at).some((node) => !element.contains(node) && !inControl(node));
    if (kind === "row" && (saysMore || at.localName !== "li")) return at;
    if (saysMore) repeated = at;
  }
  return repeated;
}

function inControl(node: Text): boolean {
  return node.parentElement?.closest("button, [role=button], [role=menuitem]") != null;
}

const kindOf = perReading((element: Element): "row" | "repeated" | undefined => {
  if (element.matches(ROW)) return "row";
  if (element.localName !== "div" && element.localName !== "p" && !element.localName.includes("-")) return undefined;
  const isTwin = (other: Element | null) =>
    other?.localName === element.localName &&
    other.classList[0] === element.classList[0] &&
    other.firstElementChild?.localName === element.firstElementChild?.localName &&
    other.childElementCount === element.childElementCount;
  return isTwin(element.previousElementSibling) || isTwin(element.nextElementSibling) ? "repeated" : undefined;
});

const read = perReading((row: Element): Row => {
  const neighbours = [row.previousElementSibling, row.nextElementSibling].flatMap((other) => other ?? []);
  return { texts: textsIn(row), neighbours: neighbours.map(textsIn) };
});

/** It holds private text too, so it never leaves the page. */
export function rowOf(element: Element): Row | undefined {
  const row = rowElementOf(element);
  return row ? read(row) : undefined;
}

/**
 * A row is the same if it has only gained text, such as a validation message. It may also change, as a basket's line
 * does with its quantity, while it starts with a text that sets it apart and its neighbours stay as they were.
 */
export function isSameRow(then: Row | undefined, now: Row | undefined): boolean {
  if (!then || !now) return !then;
  const kept = then.texts.length < MOST_TEXTS ? then.texts : then.texts.slice(0, -2);
  let found = 0;
  for (const text of now.texts) if (text === kept[found]) found++;
  if (found >= kept.length) return true;
  const first = then.texts[0];
  const standsOut = then.neighbours.length > 0 && then.neighbours.every((texts) => texts[0] !== first);
  return standsOut && now.texts[0] === first && JSON.stringify(then.neighbours) === JSON.stringify(now.neighbours);
}

/** The words of the element's row, for people: "Invoice 1003 €20". Empty if it is in none. */
export function contextOf(element: Element): string {
  const row = rowElementOf(element);
  const shown = (row ? textNodesIn(row) : []).filter((node) => {
    const parent = parentOf(node);
    return parent && !element.contains(node) && !inControl(node) && parent.checkVisibility() && !isSensitive(parent);
  });
  return shorten(withoutSecrets(squeeze(shown.map((node) => node.data).join(" "))), 80);
}
