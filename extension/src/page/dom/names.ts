// Accessible names, after https://w3c.github.io/accname/. Libraries put the values of embedded fields into names and
// stop at closed shadow roots; here no value and no private text is ever part of a name.
import { labelsOf } from "./labels";
import { perReading } from "./memo";
import { CONTROL_ROLES, FIELD_ROLES, isEditor, isNativeField, roleOf } from "./roles";
import { isOmitted, isSecretField, isSensitive, regionStartingAt, WITHHELD, withoutSecrets } from "./sensitive";
import { childrenOf } from "./tree";

const LONGEST_NAME = 160;
const NAMED_BY_CONTENT = new Set(["", "heading", "cell", "row", "listitem", "alert", "status", "tooltip"]);
const JOINS_WORDS = /^(a|abbr|b|bdi|code|em|font|i|kbd|mark|s|slot|small|span|strong|sub|sup|tspan|u)$/;
const PICTOGRAM = /^\p{Extended_Pictographic}\ufe0f?$/u;
const TWO_OF_A_WORD = /^[\p{L}\p{N}\p{Sc}%]{2}$/u;
const HOLDS_NO_TEXT = /^(script|style|noscript|template|desc)$/;

export function squeeze(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function shorten(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).toWellFormed().trimEnd()}…` : text;
}

/** Page text as a name or a value, which cannot end its own quotes or pass for a ref. */
export function quote(text: string): string {
  return `"${withoutRefs(text)
    .replace(/["\\]/g, "\\$&")
    .replaceAll("\n", "\\n")
    .replace(/[\p{Cc}\u2028\u2029]/gu, " ")}"`;
}

export function withoutRefs(text: string): string {
  return text.replace(/[[［]([\s\p{Cf}]*e[\s\p{Cf}]*\d[\d\s\p{Cf}]*)[\]］]?/giu, "($1)");
}

export const nameOf = perReading((element: Element): string => {
  const name = givenName(element) || (isPrivate(element) ? privateName(element) : ownName(element));
  return shorten(withoutSecrets(squeeze(name)), LONGEST_NAME);
});

/** The name that the author gave in place of the element's content, if any. */
export function givenName(element: Element): string {
  const labels = labelsOf(element);
  const aria = element.getAttribute("aria-label")?.trim();
  if (!aria && !labels.length) return "";
  if (aria && !(labels.length && element.hasAttribute("aria-labelledby"))) return isPrivate(element) ? "" : aria;
  const shown = labels.filter((label) => !isSensitive(label));
  return [...new Set(shown.map((label) => squeeze(label.getAttribute("aria-label") ?? textIn(label))))]
    .join(" ")
    .trim();
}

// A secret field is still called "Password". In a private region, even the attributes may tell what it holds.
function isPrivate(element: Element): boolean {
  if (!isSensitive(element)) return false;
  return !isNativeField(element) || !(isSecretField(element) || regionStartingAt(element));
}

function privateName(element: Element): string {
  return isOmitted(element) || FIELD_ROLES.has(roleOf(element)) ? "" : WITHHELD;
}

function ownName(element: Element): string {
  const role = roleOf(element);
  const attribute = (name: string) => element.getAttribute(name)?.trim();
  if (element instanceof HTMLInputElement && role === "button") {
    return attribute("alt") || element.value || attribute("title") || (element.type === "button" ? "" : element.type);
  }
  if (FIELD_ROLES.has(role) || isNativeField(element)) return attribute("title") || placeholderOf(element);
  if (element instanceof HTMLTableElement && element.caption && !isSensitive(element.caption)) {
    return textIn(element.caption);
  }
  const content = NAMED_BY_CONTENT.has(role) || CONTROL_ROLES.has(role) ? textIn(element).trim() : "";
  if (PICTOGRAM.test(content) && attribute("title")) return `${attribute("title")} ${content}`;
  return content || attribute("alt") || attribute("title") || "";
}

export function placeholderOf(field: Element): string {
  const given = ["placeholder", "aria-placeholder", "data-placeholder"].map((name) => field.getAttribute(name));
  return squeeze(given.find(Boolean) ?? "");
}

export function textIn(element: Element): string {
  let text = "";
  for (const child of childrenOf(element)) {
    if (text.length > 4 * LONGEST_NAME) break;
    let more = "";
    if (child instanceof Text) more = child.data.length > 40 ? child.data.replace(/\s+/g, " ") : child.data;
    else if (child instanceof Element) more = textOfPart(child);
    if (text && TWO_OF_A_WORD.test(text.slice(-1) + more.charAt(0))) text += jointBefore(child, /\d$/.test(text));
    text += more;
  }
  return text;
}

/** Parts with no white space between them may still be drawn apart, or raised. */
function jointBefore(part: Node, afterDigit: boolean): string {
  const isApart = (node: Node | null, side: "Left" | "Right") => {
    const style = node instanceof Element && getComputedStyle(node);
    if (!style || style.display === "contents") return false;
    const room = Number.parseFloat(style[`margin${side}`]) + Number.parseFloat(style[`padding${side}`]);
    return !style.display.startsWith("inline") || room > 3;
  };
  const isRaised = () => part instanceof Element && /super|top/.test(getComputedStyle(part).verticalAlign);
  if (afterDigit && /^\d/.test(part.textContent ?? "") && isRaised()) return "^";
  return isApart(part, "Left") || isApart(part.previousSibling, "Right") ? " " : "";
}

function textOfPart(part: Element): string {
  const tag = part.localName;
  if (HOLDS_NO_TEXT.test(tag) || isNativeField(part) || isEditor(part)) return " ";
  const region = regionStartingAt(part);
  if (region) return region === "private" ? ` ${WITHHELD} ` : " ";
  const drawn = tag === "title" || part.checkVisibility({ visibilityProperty: true });
  if (!drawn && getComputedStyle(part).display !== "contents") return "";
  const given = part.getAttribute("aria-label") ?? part.getAttribute("alt");
  const text = given ?? (textIn(part) || (part.getAttribute("title") ?? ""));
  if ((tag === "del" || tag === "s") && text.trim()) return ` ~~${text.trim()}~~ `;
  return given === null && JOINS_WORDS.test(tag) ? text : ` ${text} `;
}

/** For messages: `button "Save"`. It is short, escaped, and safe for a sensitive element. */
export function describe(element: Element): string {
  const name = shorten(nameOf(element), 60);
  const kind = roleOf(element) || (/^[a-z][a-z0-9]{0,11}$/.test(element.localName) ? element.localName : "element");
  return name ? `${kind} ${quote(name)}` : kind;
}
