// What an outline says of an element besides its role and name. Page text in it is always quoted.
import { type Box, boxOf } from "../dom/boxes";
import { styleOf } from "../dom/contrast";
import { labelsOf, referredTo } from "../dom/labels";
import { placeholderOf, quote, shorten, squeeze, textIn } from "../dom/names";
import { FIELD_ROLES, isNativeField, TOGGLE_ROLES } from "../dom/roles";
import { isSensitive, WITHHELD, withoutSecrets } from "../dom/sensitive";
import { extentOf } from "../dom/setting";
import { isVisible } from "../dom/visible";

export const LONGEST_VALUE = 400;
const FEW_OPTIONS = 5;
const LISTED_OPTIONS = 30;
const PLAIN_TYPES = /^(text|search|number|range|checkbox|radio|file|button|submit|reset|image|email|tel|url)$/;
const ARIA_STATES: Record<string, Record<string, string>> = {
  "aria-checked": { true: "checked", mixed: "mixed" },
  "aria-pressed": { true: "pressed", mixed: "mixed" },
  "aria-selected": { true: "selected" },
  "aria-expanded": { true: "expanded", false: "collapsed" },
  "aria-current": { true: "current", page: "current", step: "current", date: "current", location: "current" },
  "aria-sort": { ascending: "ascending", descending: "descending" },
  "aria-disabled": { true: "disabled" },
  "aria-readonly": { true: "readonly" },
  "aria-required": { true: "required" },
  "aria-invalid": { true: "invalid" },
  "aria-busy": { true: "busy" },
};

export function quoted(text: string, most = LONGEST_VALUE): string {
  return quote(shorten(withoutSecrets(text), most));
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function factsOf(element: Element, role: string, name: string): string[] {
  const hasValue = FIELD_ROLES.has(role) || role === "progressbar" || role === "meter";
  const facts = [...(hasValue ? valueFacts(element, name) : []), ...statesOf(element, role)];
  if (!hasValue || isSensitive(element)) return facts;
  // A description that is drawn is in the outline already.
  const notes = referredTo(element, "aria-describedby").filter((note) => !isVisible(note) && !isSensitive(note));
  const hint = facts.includes("invalid") ? squeeze(notes.map(textIn).join(" ")) : "";
  return hint ? [...facts, quoted(hint, 120)] : facts;
}

export function statesOf(element: Element, role: string): string[] {
  const states = new Set<string>();
  for (const attribute of element.getAttributeNames()) {
    const words = attribute.startsWith("aria-") ? ARIA_STATES[attribute] : undefined;
    const value = (words && element.getAttribute(attribute)) || "";
    if (words && Object.hasOwn(words, value)) states.add(words[value] as string);
  }
  if (role === "link") return [...states];
  if (element.matches(":disabled")) states.add("disabled");
  if (element.localName === "summary") states.add(element.matches("[open] > *") ? "expanded" : "collapsed");
  if (element instanceof HTMLInputElement && TOGGLE_ROLES.has(role) && /checkbox|radio/.test(element.type)) {
    states.delete("checked");
    if (element.indeterminate || element.checked) states.add(element.indeterminate ? "mixed" : "checked");
  }
  if (isNativeField(element)) {
    if (element.required) states.add("required");
    if (element.hasAttribute("readonly")) states.add("readonly");
    if (element.matches(":user-invalid")) states.add("invalid");
  }
  // In a private region, which box is ticked is the very thing to keep back.
  const telling = /checked|mixed|selected|pressed|current/;
  return states.size && isSensitive(element) ? [...states].filter((state) => !telling.test(state)) : [...states];
}

function valueFacts(element: Element, name: string): string[] {
  const value = shownValue(element);
  const type = element instanceof HTMLInputElement && !PLAIN_TYPES.test(element.type) ? [element.type] : [];
  if (isSensitive(element)) return value ? [`= ${WITHHELD}`] : !name && type[0] === "password" ? type : [];
  if (element instanceof HTMLSelectElement) return [`= ${quoted(value)}`, ...optionFacts(element)];
  const facts = value && value.length <= LONGEST_VALUE ? [`= ${quoted(value)}`, ...type] : type;
  const hint = value ? "" : placeholderOf(element);
  if (hint && hint !== name) facts.push(`hint ${quoted(hint, 100)}`);
  const [least, most] = ["min", "max"].map((end) =>
    Number.parseFloat(element.getAttribute(`aria-value${end}`) ?? element.getAttribute(end) ?? ""),
  );
  if (Number.isFinite(most) && (least || most !== 100)) facts.push(`range ${least || 0}..${most}`);
  return facts;
}

export function shownValue(element: Element): string {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(labelOf).join(", ");
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map(({ name }) => name).join(", ");
  if (isNativeField(element)) return element.value;
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return `${element.value}`;
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? "";
}

export function labelOf(option: HTMLOptionElement): string {
  return isSensitive(option) ? WITHHELD : option.label;
}

function optionFacts(select: HTMLSelectElement): string[] {
  const most = select.multiple || select.size > 1 ? LISTED_OPTIONS : FEW_OPTIONS;
  const several = select.multiple ? ["multiple"] : [];
  if (select.length > most) return [`of ${select.length}`, ...several];
  const others = [...select.options].filter((option) => !option.selected && !option.hidden && option.label);
  return others.length ? [`or ${others.map((option) => quoted(labelOf(option), 60)).join(" ")}`, ...several] : several;
}

/** For a control with no name: what its icon or its markup is called, or where it leads. */
export function clueTo(element: Element): string[] {
  if (isSensitive(element)) return [];
  const value = element instanceof HTMLInputElement && /checkbox|radio/.test(element.type) && element.value;
  if (value && value !== "on") return [quoted(value, 30)];
  const icon = iconIn((value && labelsOf(element)[0]) || element);
  if (icon.length || value) return icon;
  const drawn = ["::before", "::after"].map((pseudo) => getComputedStyle(element, pseudo).content);
  const sign = drawn.map((content) => /^"([^"\p{Co}\s]{1,20})"$/u.exec(content)?.[1]).find(Boolean);
  const address = element.getAttribute("href")?.replace(/^(#|javascript:.*)$|\?.*/s, "");
  if (sign || address) return [`${sign ? "icon" : "to"} ${quoted(sign || address || "", 40)}`];
  // An id tells what a control is for, and a picture's file only how it looks.
  const id = (isNativeField(element) && element.name) || element.id;
  const own = isNativeField(element) ? "" : iconName(element);
  if (own && !(id && own === pictureName(element))) return [`icon ${quoted(own, 40)}`];
  return id ? [`id ${quoted(id, 40)}`] : [];
}

export function iconIn(element: Element): string[] {
  const inside = isSensitive(element) ? [] : [...element.querySelectorAll("i, svg, use, img, span:empty")].slice(0, 4);
  const icon = inside
    .filter((each) => !isSensitive(each) && (each.localName === "use" || isVisible(each)))
    .map(iconName)
    .find(Boolean);
  return icon ? [`icon ${quoted(icon, 30)}`] : [];
}

// Icon sets name their classes `set-name`, beside others that give a size or a weight.
const ICON_STYLING = /^(\d.*|x*[sl]|sm|md|lg|fw|solid|regular|light|outlined?|filled|icons?|inline|auto|full)$/;

export function iconName(element: Element): string {
  const file = element.matches("use, img") && (element.getAttribute("href") ?? element.getAttribute("xlink:href"));
  const source = file || element.getAttribute("src") || "";
  const given = element.getAttribute("data-icon") ?? fileName(source);
  if (given) return given;
  const names = [...element.classList].map((name) => /^(?:[a-z]+-)*?icons?-+(.+)|^[a-z]{2,9}-([a-z-]+)$/.exec(name));
  const telling = names.flatMap((found) => (found && !ICON_STYLING.test(found[1] ?? found[2] ?? "") ? [found] : []));
  const best = telling.findLast((found) => found[1]) ?? (element.matches("i, svg, span") ? telling[0] : undefined);
  return best?.[1] ?? best?.[2] ?? pictureName(element);
}

function fileName(address: string): string {
  return (!address.startsWith("data:") && /([a-z][\w-]{1,30})(\.\w+)?$/i.exec(address.split("?")[0] ?? "")?.[1]) || "";
}

/** The file that a style sheet draws as the element. A shifted background is a sheet of many icons. */
function pictureName(element: Element): string {
  const { content, maskImage, backgroundImage, backgroundPosition } = styleOf(element);
  const drawn = `${content} ${maskImage} ${backgroundPosition.includes("-") ? "" : backgroundImage}`;
  return fileName(/url\("([^"]*)"/.exec(drawn)?.[1] ?? "");
}

export function rowCount(table: Element): number {
  const stated = Number(table.getAttribute("aria-rowcount"));
  if (stated > 0) return Math.floor(stated);
  if (!(table instanceof HTMLTableElement)) return table.querySelectorAll("[role=row]").length;
  // A script may put rows straight into the table, with no body around them.
  return table.rows.length - (table.tHead?.rows.length ?? 0) - (table.tFoot?.rows.length ?? 0);
}

const LEAST_MORE = 16; // pixels

/** How much a scroller holds beyond `box`, the part of it that shows: "2.5 screens below". */
export function moreIn(scroller: Element, box: Box = boxOf(scroller)): string[] {
  const extent = extentOf(scroller, box, styleOf(scroller));
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  const sides = [
    ["above", box.top - extent.top, height],
    ["below", extent.bottom - box.bottom, height],
    ["left", box.left - extent.left, width],
    ["right", extent.right - box.right, width],
  ] as const;
  return sides.flatMap(([side, pixels, view]) => {
    if (pixels < LEAST_MORE || view < LEAST_MORE) return [];
    const views = pixels / view;
    return `${counted(views < 3 ? Math.ceil(views * 10) / 10 : Math.round(views), "screen")} ${side}`;
  });
}
