// Judges what a field ended up holding. It is done here because a sensitive value may not leave the page.
import type { Reading } from "../../protocol.generated";

type Verdict = Reading["verdict"];

const SEPARATORS = /[\s\-‐-―()[\]./_:,+]/gu;
const LEAST_DRAWN_LINES = 5;
const INVISIBLE = /\p{Cf}/gu;
const PLAIN_NUMBER = /^-?\d+(?:[.,]\d+)?$/;
// One number, perhaps in groups, with a currency or a unit on either side.
const AMOUNT = /^([^\d]{0,5}?)(\d{1,3}(?:[\s.,'’]\d{2,3})*|\d+)([.,]\d*)?[^\d]{0,8}$/u;

/** After `wanted` was put in place of `before`. */
export function judgeFill(wanted: string, before: string, got: string): Verdict {
  if (got === wanted) return "held";
  if (reformats(tidy(wanted), tidy(got))) return "reformatted";
  if (got === before) return "undone";
  if (!essence(got)) return "refused";
  const shorter = essence(wanted).startsWith(essence(got)) && essence(wanted) !== essence(got);
  return shorter || wanted.startsWith(got) ? "cut" : "changed";
}

/** After `typed` was put in at the caret, between `head` and `tail`. */
export function judgeTyping(typed: string, head: string, tail: string, before: string, got: string): Verdict {
  const verdict = judgeFill(head + typed + tail, before, got);
  if (verdict === "held" || verdict === "reformatted") return verdict;
  // Masks and editors move the caret themselves, so the text may rightly stand elsewhere.
  const count = (text: string): number => essence(text).split(essence(typed)).length;
  const grew = essence(typed) && essence(before) && count(got) > count(before) && !PLAIN_NUMBER.test(head + typed);
  return grew ? "reformatted" : verdict;
}

export function tidy(text: string): string {
  return text.replace(INVISIBLE, "").normalize("NFKC").replace(/\s+/g, " ").trim();
}

function essence(text: string): string {
  return tidy(text).toLowerCase().replace(SEPARATORS, "");
}

function reformats(wanted: string, got: string): boolean {
  if (wanted.toLowerCase() === got.toLowerCase()) return true;
  if (!wanted) return !essence(got) || /^\+\d{1,3}[^\d]*$/.test(got); // an empty mask, or its country code
  // Without digits, punctuation is content: "ann.lee" is not "annlee".
  if (!/\d/.test(wanted) || wanted.includes("@")) return false;
  if (PLAIN_NUMBER.test(wanted)) {
    const amounts = amountsIn(got);
    if (amountsIn(wanted).some((amount) => amounts.includes(amount))) return true;
    // The same digits with the point or the sign lost or moved are another number.
    if (/\D/.test(wanted) || (amounts.length && /\d[.,]\d{1,2}\D*$/.test(got))) return false;
  }
  const [given, shown] = [essence(wanted), essence(got)];
  if (given === shown) return !wanted.startsWith(got) && sameAmount(wanted, got);
  if (got.startsWith("+") && /^\d{7,}$/.test(given) && shown.endsWith(given)) return shown.length - given.length <= 3;
  return sameDate(wanted, got);
}

/** Every number that the text may stand for, since "1,234" differs by country. */
function amountsIn(text: string): number[] {
  if (!AMOUNT.test(text)) return [];
  const sign = /^\D*[-−]/.test(text) ? -1 : 1;
  const digits = text.replace(/^\D+|\D+$|[\s'’]/g, "");
  const readings = [/^(\d+|\d{1,3}(,\d{2,3})*,\d{3})(\.\d+)?$/, /^(\d+|\d{1,3}(\.\d{3})+)(,\d+)?$/];
  const plain = [digits.replaceAll(",", ""), digits.replaceAll(".", "").replace(",", ".")];
  return plain.filter((_, index) => readings[index]?.test(digits)).map((number) => sign * Number(number));
}

function sameAmount(wanted: string, got: string): boolean {
  const [given, shown] = [amountsIn(wanted), amountsIn(got)];
  return !given.length || !shown.length || given.some((amount) => shown.includes(amount));
}

function sameDate(wanted: string, got: string): boolean {
  const numbers = (text: string): string => (text.match(/\d+/g) ?? []).map(Number).join();
  const shape = (text: string): string => essence(text).replace(/\d/g, "");
  if (numbers(wanted).includes(",") && numbers(wanted) === numbers(got) && shape(wanted) === shape(got)) {
    return sameAmount(wanted, got);
  }
  // Only a year-first date, or a month in words, leaves no doubt about which number is the day.
  const day = (text: string): number => {
    if (/^\d{4}-\d\d-\d\d$/.test(text)) return Date.parse(`${text}T00:00`);
    return /\p{L}{3}/u.test(text) && /\b\d{4}\b/.test(text) && /\b\d\d?\b/.test(text) ? Date.parse(text) : Number.NaN;
  };
  return day(wanted) === day(got);
}

/** An editor may draw only the lines in view, and one that is `framed` draws line numbers and the like among them. */
export function judgeEditor(wanted: string, before: string, got: string, framed: boolean): Verdict {
  const verdict = judgeFill(wanted, before, got);
  const lines = (text: string): string[] => text.split("\n").map(tidy).filter(Boolean);
  const content = (text: string): string[] => lines(text).filter((line) => !framed || !/^[\d\s]+$|^(.)\1*$/.test(line));
  const [given, shown] = [content(wanted), content(got)];
  if (given.join("\n") === shown.join("\n") && (given.length || !tidy(wanted))) return "held";
  if (verdict === "held" || verdict === "reformatted" || got === before) return verdict;
  // It scrolls to the caret, so the end of a long text is what shows. An editor that cuts text loses the end.
  const all = new Set(given);
  const tail = shown.length >= LEAST_DRAWN_LINES && shown.at(-1) === given.at(-1);
  return tail && shown.every((line) => all.has(line)) ? "held" : verdict;
}
