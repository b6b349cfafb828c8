// What a person reads on a page although no text node holds it.
import { boxOf, hasArea } from "../dom/boxes";
import { standsOut, styleOf } from "../dom/contrast";
import { perReading } from "../dom/memo";
import { squeeze } from "../dom/names";
import type { Setting } from "../dom/setting";

const QUOTED = /"((?:[^"\\]|\\.)*)"/g;
const MEANINGFUL = /[\p{L}\p{N}\p{Sc}✓✔✗✘★]/u;

/** The text that style sheets put into an element. Asking is too slow for any but empty ones. */
export function generatedText(element: Element): string {
  const texts = ["::before", "::after"].map((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    const { content } = style;
    // What follows a slash is for screen readers.
    const drawn = content.startsWith('"') ? (content.split('" / "')[0] ?? "").replace(/(?<!")$/, '"') : "";
    const text = [...drawn.matchAll(QUOTED)].map(([, part = ""]) =>
      part.replace(/\\a ?/g, " ").replace(/\\(.)/g, "$1"),
    );
    return MEANINGFUL.test(text.join("")) && isDrawn(element, style) ? text.join("") : "";
  });
  return squeeze(texts.join(" "));
}

function isDrawn(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.display === "none" || style.visibility !== "visible" || style.position !== "static") return false;
  return Number(style.opacity) > 0.5 && Number.parseFloat(style.fontSize) > 4 && standsOut(style, element);
}

/** A drawing, or an empty box, that its author has named: a tick in a table, a row of stars. */
export function isNamedPicture(element: Element): boolean {
  const drawing = element.localName === "svg";
  if (!drawing && element.firstChild) return false;
  const titled = drawing && element.firstElementChild?.localName === "title";
  if (!titled && !element.hasAttribute("aria-label") && !element.hasAttribute("title")) return false;
  return element.ariaHidden !== "true" && hasArea(boxOf(element));
}

const numbersIn = perReading((list: HTMLOListElement) => {
  const items = [...list.children].filter((item) => item instanceof HTMLLIElement && item.checkVisibility());
  const step = list.reversed ? -1 : 1;
  let last = (list.reversed && !list.hasAttribute("start") ? items.length : list.start) - step;
  return new Map(
    items.map((item) => {
      last = item.hasAttribute("value") ? (item as HTMLLIElement).value : last + step;
      return [item, last];
    }),
  );
});

/** The number or letter that the browser draws before an item of an ordered list. */
export function markerOf({ element, display, style }: Setting): string {
  const list = display === "list-item" && element.parentElement;
  const number = list instanceof HTMLOListElement ? numbersIn(list).get(element) : undefined;
  if (number === undefined) return "";
  const kind = style.listStyleType;
  if (kind.startsWith("decimal")) return `${number}.`;
  const letter = /-(alpha|latin)$/.test(kind) && "abcdefghijklmnopqrstuvwxyz"[number - 1];
  return letter ? `${kind.startsWith("upper") ? letter.toUpperCase() : letter}.` : "";
}

const hasLineThrough = perReading((element: Element) => styleOf(element).textDecorationLine.includes("line-through"));

/** As an old price or a finished task is. The line is drawn by the text's element, or by one close around it. */
export function isStruck(element: Element): boolean {
  if (hasLineThrough(element)) return true;
  const outer = element.parentElement;
  return !!outer && hasLineThrough(outer);
}
