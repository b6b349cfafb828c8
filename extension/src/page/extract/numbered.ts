// Pagers that are a strip of page numbers, in which no one control always leads on.
import { CONTROL_ROLES, roleOf } from "../dom/roles";
import { isOmitted, isSensitive, isVisible, lineage } from "./engine";

const PAGE_NUMBER = /^\s*\d{1,5}\s*$/;
const LEADS_ON = /^\s*(\.{3}|…|[›>→❯])\s*$/;
const CURRENT = /(^|[-_])(active|current|selected)$/i;
const STRIP_LEVELS = 4;
const MOST_STRIP_CHARS = 3_000;
const LEAST_YEAR = 1_900;

interface Entry {
  text: string;
  /** None for plain text, which is how many strips show the present page. */
  control: Element | undefined;
  marked: boolean;
}

function isMarked(at: Element): boolean {
  return (
    at.matches("[aria-current]:not([aria-current=false]), :disabled, [aria-disabled=true]") ||
    [...at.classList].some((name) => CURRENT.test(name))
  );
}

function entriesIn(strip: Element): Entry[] {
  if (strip.textContent.length > MOST_STRIP_CHARS || isSensitive(strip)) return [];
  const entries: Entry[] = [];
  const walker = document.createTreeWalker(strip, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { data: text, parentElement: holder } = walker.currentNode as Text;
    if (!holder || !(PAGE_NUMBER.test(text) || LEADS_ON.test(text))) continue;
    if (!isVisible(holder) || isOmitted(holder) || isSensitive(holder)) continue;
    const all = [...lineage(holder)];
    const around = all.slice(0, all.indexOf(strip));
    const control = around.find((at) => CONTROL_ROLES.has(roleOf(at)) || at.matches("[onclick], [tabindex]"));
    entries.push({ text, control, marked: around.some(isMarked) });
  }
  return entries;
}

/** The strip that a control is a page number in. Page sizes do not count up by one, and years start too high. */
export function stripAround(control: Element): Element | undefined {
  if (!PAGE_NUMBER.test(control.textContent)) return undefined;
  const strip = [...lineage(control)].slice(1, 1 + STRIP_LEVELS).find((at) => entriesIn(at).length > 1);
  // Numbers that stand one to a row are the ids of records.
  if (!strip || strip.querySelector("tr + tr")) return undefined;
  const numbers = entriesIn(strip).map(({ text }) => Number(text));
  const countsUp = numbers.some((number, n) => numbers[n + 1] === number + 1);
  return countsUp && numbers.some((number) => number < LEAST_YEAR) ? strip : undefined;
}

function presentIn(entries: Entry[]): Entry | undefined {
  const inRun = (entry: Entry, n: number) =>
    Number(entries[n - 1]?.text) === Number(entry.text) - 1 || Number(entries[n + 1]?.text) === Number(entry.text) + 1;
  const pages = entries.filter(inRun);
  return pages.find(({ marked }) => marked) ?? pages.find(({ control }) => !control) ?? pages[0];
}

export function pageShownBy(strip: Element): number {
  return Number(presentIn(entriesIn(strip))?.text ?? 1);
}

/** The number after the present one, or else the sign that stands for further ones. */
export function nextIn(strip: Element): Element | undefined {
  const entries = entriesIn(strip);
  const present = presentIn(entries);
  const after = present && entries[entries.indexOf(present) + 1];
  return after && (Number(after.text) === Number(present.text) + 1 || LEADS_ON.test(after.text))
    ? after.control
    : undefined;
}
