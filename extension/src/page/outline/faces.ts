// Controls that are not what their markup says: hidden behind a face of their own, or plain elements made to be clicked.
import { boxOf, hasArea, overlaps } from "../dom/boxes";
import { labelsOf } from "../dom/labels";
import { perReading } from "../dom/memo";
import { nameOf } from "../dom/names";
import { CONTROL_ROLES, FIELD_ROLES, isNativeField } from "../dom/roles";
import { isTransparent, type Setting } from "../dom/setting";
import { lineage } from "../dom/tree";
import { isSeenThroughLabel, isVisible } from "../dom/visible";
import { iconName } from "./facts";

const INVITING_CURSOR = /pointer|grab|move/;
const MOST_TOOLS = 8;
const LARGEST_ICON = 40; // pixels

export function isVisibleOtherwise(element: Element): boolean {
  if (isSeenThroughLabel(element)) return labelsOf(element).some(isVisible);
  if (getComputedStyle(element).display !== "contents") return false;
  const drawn = [...lineage(element)].find((at) => getComputedStyle(at).display !== "contents");
  return drawn?.checkVisibility() ?? false;
}

/** What a person sees in place of a field that is all but hidden: a styled checkbox's label, a code editor's box. */
export function standInFor(field: Element, role: string, setting: Setting): Element | undefined {
  if (!isNativeField(field)) return undefined;
  const box = boxOf(field);
  const drawn = setting.style.visibility === "visible" && overlaps(box, setting.own.reach);
  if (isSeenThroughLabel(field)) return drawn ? undefined : labelsOf(field).find(isVisible);
  const takesKeys = (field.localName === "textarea" || role === "combobox") && field.tabIndex >= 0;
  if (drawn || !takesKeys || setting.style.visibility !== "visible") return undefined;
  const holder = [...lineage(field)].slice(1, 4).find((at) => hasArea(boxOf(at)));
  const { left, top } = box;
  const within = holder && overlaps({ left: left - 8, top: top - 8, right: left + 8, bottom: top + 40 }, boxOf(holder));
  return within && holder !== document.body ? holder : undefined;
}

/** Transparent controls lie over their styled faces, or appear under the pointer. Those of a faded-out menu do not. */
export function worksUnseen(element: Element, role: string, setting: Setting, around: Setting): boolean {
  if (isNativeField(element) && !isTransparent(around)) return true;
  if (!CONTROL_ROLES.has(role) || setting.style.pointerEvents === "none") return false;
  return role !== "link" || !element.textContent.trim();
}

export function invitesClick({ element, style, display }: Setting, around: Setting): boolean {
  const tag = element.localName;
  if (tag === "html" || tag === "body" || display === "contents") return false;
  const { cursor } = style;
  if (
    INVITING_CURSOR.test(cursor) &&
    (cursor !== around.style.cursor || (cursor === "pointer" && isOneOfChoices(element)))
  ) {
    return !element.closest("label")?.control;
  }
  if (!element.hasAttributes()) return false;
  // An anchor with no address has a title only to say what its script does.
  if (tag === "a" && (element.hasAttribute("title") || element.hasAttribute("aria-label"))) return true;
  if (element.hasAttribute("onclick") || element.getAttribute("draggable") === "true") return true;
  // Panels, code blocks and scrollers take the focus too, only to be read.
  const order = element.getAttribute("tabindex");
  // In a list that is walked with the arrow keys, only the present item is in the tab order.
  const roving = order === "-1" && (tag === "li" || tag === "span") && !!element.closest("li");
  const focusable = (order === "0" || roving) && !element.hasAttribute("role");
  return focusable && tag !== "pre" && (roving || style.overflow === "visible") && element.textContent.length < 80;
}

/** The cursor is inherited, so one that is set on a list or a toolbar hides that each member does its own thing. */
function isOneOfChoices(element: Element): boolean {
  const parent = element.parentElement;
  if (!parent || parent.childElementCount < 2) return false;
  return element.localName === "li" || isToolbar(parent);
}

/** A few like elements and nothing else, each with an icon of its own. The stars of a rating are all the same. */
const isToolbar = perReading((bar: Element): boolean => {
  if (bar.childElementCount > MOST_TOOLS || !(bar instanceof HTMLElement)) return false;
  const tools = [...bar.children];
  if (tools.some((tool) => tool.localName !== tools[0]?.localName || tool.childElementCount > 2)) return false;
  if ([...bar.childNodes].some((node) => node instanceof Text && node.data.trim())) return false;
  const icons = new Set<string>();
  return tools.every((tool) => {
    const face = tool.localName === "svg" ? tool : (tool.firstElementChild ?? tool);
    const icon = !face.textContent.trim() && iconName(face);
    return icon && !icons.has(icon) && icons.add(icon) && boxOf(face).bottom - boxOf(face).top <= LARGEST_ICON;
  });
});

const MAY_BE_MORE = "a, button, input, select, textarea, iframe, slot, img, [role], [tabindex], [contenteditable]";

/** Most links and buttons hold nothing but their name, and need not be walked through. */
export function isSaidByName(control: Element, role: string): boolean {
  if (!CONTROL_ROLES.has(role) || FIELD_ROLES.has(role) || control.localName.includes("-")) return false;
  if (control.firstElementChild && control.querySelector(MAY_BE_MORE)) return false;
  const name = nameOf(control);
  return !name.endsWith("…") && name.replace(/[\s^~]+/g, "").includes(control.textContent.replace(/[\s^~]+/g, ""));
}
