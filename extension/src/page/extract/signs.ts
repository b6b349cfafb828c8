// What a page says, beside its rows, about those that it does not show.
import type { Likeness } from "../../protocol.generated";
import { LOADING } from "../dom/loading";
import { CONTROL_ROLES, roleOf } from "../dom/roles";
import { boxOf, closest, isOmitted, isSensitive, isVisible, lineage, nameOf, queryAll } from "./engine";
import { nextIn, pageShownBy, stripAround } from "./numbered";
import { enter, textOf } from "./seen";
import { type Cells, Settings } from "./source";

const DOTS = /^(\.{3}|…)$/;
const STRIP = "strip ";
const BUSY = "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value])";
const NEXT =
  /^((go to |to )?(the )?next( page| \d+| results)?|(load|show|view|see) more( results| rows| items)?|older( posts| entries)?|more|weiter|nächste( seite)?|(page )?suivante?|siguiente|próxim[ao]|volgende|næste|下一页|下一頁|次へ|다음|далее)?\s*[›»>→❯]?$/i;
const PREVIOUS =
  /^[‹«<←❮]?\s*((go to |to )?(the )?prev(ious)?( page| \d+| results)?|newer( posts| entries)?|vorherige( seite)?|(page )?précédente?|anterior|vorige|forrige|上一页|上一頁|前へ|이전|[‹❮])$/i;
const PAGE_OF = /\b(?:page|seite|página|pagina|side) (\d+) (?:of|von|sur|de|di|van|af|\/) \d/i;
const RANGE = /(\d[\d,.]*)\s*(?:[-–—]|to|bis|à|a)\s*(\d[\d,.]*)\s+(?:of|von|sur|de|af|van|\/)\s+(\d+(?:[,.]\d{3})*)/i;
const CONTROLS =
  "a, button, input[type=button], input[type=submit], [role=button], [role=link], [onclick], [tabindex], li";
const BESIDE = 160; // pixels from the rows, within which something speaks of them
const NEAR_LEVELS = 6;

const saysLoading = (text: string): boolean => LOADING.test(text) || DOTS.test(text);

export function isPlaceholder(cells: Cells): boolean {
  return cells.every((text) => !text || saysLoading(text));
}

function wordsOf(element: Element): string {
  const setting = enter(element, new Settings().around(element));
  return setting ? textOf(setting) : "";
}

function distance(root: Element, other: Element): number {
  const frame = closest(
    root,
    (at) =>
      at !== document.body &&
      at.scrollHeight > at.clientHeight + 1 &&
      /auto|scroll/.test(getComputedStyle(at).overflowY),
  );
  const box = boxOf(other);
  const from = (around: Element) => {
    const { top, bottom, left, right } = boxOf(around);
    return Math.max(box.top - bottom, top - box.bottom, box.left - right, left - box.right, 0);
  };
  return Math.min(from(root), frame && !frame.contains(other) ? from(frame) : Infinity);
}

/** What lies around the rows, nearest first. */
function neighbours(root: Element): Element[] {
  const siblings = (at: Element) => [
    at.nextElementSibling,
    at.nextElementSibling?.nextElementSibling,
    at.previousElementSibling,
  ];
  const around = [...lineage(root)].slice(0, NEAR_LEVELS).flatMap(siblings);
  return around.filter(
    (each): each is Element => !!each && isVisible(each) && !isSensitive(each) && distance(root, each) < BESIDE,
  );
}

export function isLoading(root: Element): boolean {
  const near = [...neighbours(root), ...(root.lastElementChild ? [root.lastElementChild] : [])];
  const marked = [root, ...near].flatMap((each) => (each.matches(BUSY) ? [each] : [...each.querySelectorAll(BUSY)]));
  const says = (each: Element) => each.textContent.length < 200 && saysLoading(wordsOf(each));
  return (
    marked.some((each) => each.checkVisibility({ visibilityProperty: true, opacityProperty: true })) || near.some(says)
  );
}

/** A line such as "11–20 of 137" that fits the number of rows, as it is written and as its total. */
export function statedRange(root: Element): { text: string; shown: number; total: number } | undefined {
  for (const each of neighbours(root)) {
    const found = each.textContent.length < 2_000 ? RANGE.exec(wordsOf(each)) : null;
    const [from = 0, to = 0, total = 0] = found?.slice(1).map((number) => Number(number.replace(/\D/g, ""))) ?? [];
    if (found && from <= to && to <= total) return { text: found[0], shown: to - from + 1, total };
  }
  return undefined;
}

export function hasFoldedRows(root: Element): boolean {
  return root.querySelector("[role=row][aria-expanded=false], tr[aria-expanded=false]") !== null;
}

function isDisabled(control: Element): boolean {
  const marked = (at: Element | null) =>
    !!at && [...at.classList].some((name) => /(^|[-_])(disabled|inactive)$/i.test(name));
  if (control.closest(":disabled, [aria-disabled=true], [disabled], [inert]")) return true;
  return marked(control) || marked(control.parentElement) || getComputedStyle(control).pointerEvents === "none";
}

/** Page numbers in a name change from page to page. A control with no name is known by its looks. */
function shapeOf(control: Element): string {
  const name = nameOf(control);
  const looks = `${control.classList[0] ?? ""} ${control.firstElementChild?.classList ?? ""}`;
  return `${control.localName} ${roleOf(control)} ${name ? name.replace(/\d[\d,.]*/g, /\p{L}/u.test(name) ? "0" : "$&") : looks}`;
}

function controlsLike(shape: string): Element[] {
  const [tag = ""] = shape.split(" ");
  const all = queryAll(CSS.escape(tag)).filter(
    (each) => !each.closest("tbody a, [role=gridcell]") || each.matches("[rel~=next]") || NEXT.test(each.textContent),
  );
  return all.filter(
    (each) => each.textContent.length < 200 && isVisible(each) && !isOmitted(each) && shapeOf(each) === shape,
  );
}

function stripShape(strip: Element): string {
  return `${STRIP}${strip.localName} ${strip.classList[0] ?? ""}`;
}

function nextInStripLike(shape: string): Element | undefined {
  const alike = queryAll(CSS.escape(shape.split(" ")[1] ?? "")).filter((each) => stripShape(each) === shape);
  const holdsPages = (strip: Element) => [...strip.querySelectorAll(CONTROLS)].some((at) => stripAround(at) === strip);
  const strip = alike.findLast((each) => each.textContent.length < 3_000 && holdsPages(each));
  return strip && nextIn(strip);
}

/** Counted from the end, as the links to earlier pages come and go. */
export function likenessOf(control: Element): Likeness {
  const strip = stripAround(control);
  if (strip) return { shape: stripShape(strip), ordinal: 0 };
  const shape = shapeOf(control);
  return { shape, ordinal: Math.max(controlsLike(shape).reverse().indexOf(control), 0) };
}

export function working(control: Element | undefined): Element | undefined {
  return control && !isDisabled(control) ? control : undefined;
}

export function controlLike({ shape, ordinal }: Likeness): Element | undefined {
  return shape.startsWith(STRIP) ? nextInStripLike(shape) : controlsLike(shape).reverse()[ordinal];
}

function controlsBeside(root: Element): Element[] {
  return neighbours(root).flatMap((each) => [each, ...each.querySelectorAll(CONTROLS)].slice(0, 300));
}

function namedBeside(root: Element, names: RegExp, rel: string): Element | undefined {
  return controlsBeside(root).find((each) => {
    if (!CONTROL_ROLES.has(roleOf(each)) || !isVisible(each) || isOmitted(each) || isDisabled(each)) return false;
    const name = nameOf(each);
    const fits = (each.matches(`[rel~=${rel}]`) && name.length < 16) || (!!name && names.test(name));
    return fits && distance(root, each) < BESIDE;
  });
}

function stripBeside(root: Element): Element | undefined {
  const numbered = controlsBeside(root).findLast((each) => distance(root, each) < BESIDE && stripAround(each));
  return numbered && stripAround(numbered);
}

export function pagerBeside(root: Element): Element | undefined {
  const named = namedBeside(root, NEXT, "next");
  const strip = named ? undefined : stripBeside(root);
  return named ?? (strip && working(nextIn(strip)));
}

/** Many pagers leave "Previous" enabled on their first page, so it counts only where nothing leads on. */
export function hasEarlierPages(root: Element): boolean {
  const strip = stripBeside(root);
  if (strip) return pageShownBy(strip) > 1;
  const words = neighbours(root).flatMap((each) => (each.textContent.length < 2_000 ? wordsOf(each) : []));
  const stated = PAGE_OF.exec(words.join("\n"));
  return stated ? Number(stated[1]) > 1 : !!namedBeside(root, PREVIOUS, "prev") && !pagerBeside(root);
}
