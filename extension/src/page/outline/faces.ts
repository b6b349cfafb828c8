// Controls that are not what their markup says: hidden behind a face of their own, or plain elements made to be clicked.
import { boxOf, hasArea, overlaps } from "../dom/boxes";
import { labelsOf } from "../dom/labels";
import { nameOf } from "../dom/names";
import { CONTROL_ROLES, FIELD_ROLES, isNativeField } from "../dom/roles";
import { isTransparent, type Setting } from "../dom/setting";
import { lineage } from "../dom/tree";
import { isSeenThroughLabel, isVisible } from "../dom/visible";

const INVITING_CURSOR = /pointer|grab|move/;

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
  if (INVITING_CURSOR.test(cursor) && cursor !== around.style.cursor) return !element.closest("label")?.control;
  if (!element.hasAttributes()) return false;
  if (element.hasAttribute("onclick") || element.getAttribute("draggable") === "true") return true;
  // Panels, code blocks and scrollers take the focus too, only to be read.
  const focusable = element.getAttribute("tabindex") === "0" && !element.hasAttribute("role");
  return focusable && tag !== "pre" && style.overflow === "visible" && element.textContent.length < 80;
}

const MAY_BE_MORE = "a, button, input, select, textarea, iframe, slot, img, [role], [tabindex], [contenteditable]";

/** Most links and buttons hold nothing but their name, and need not be walked through. */
export function isSaidByName(control: Element, role: string): boolean {
  if (!CONTROL_ROLES.has(role) || FIELD_ROLES.has(role) || control.localName.includes("-")) return false;
  if (control.firstElementChild && control.querySelector(MAY_BE_MORE)) return false;
  const name = nameOf(control);
  return !name.endsWith("…") && name.replace(/\s+/g, "").includes(control.textContent.replace(/\s+/g, ""));
}
