// What kind of control an element is, and what state it is in.
import type { Sighting } from "../../protocol.generated";
import { CONTROL_ROLES, FIELD_ROLES, isEditor, roleOf, TOGGLE_ROLES } from "../dom/roles";
import { childrenOf, closest } from "../dom/tree";
import { isVisible } from "../dom/visible";

export type TextField = HTMLInputElement | HTMLTextAreaElement;
type Kind = NonNullable<Sighting["kind"]>;

const PICKERS = /^(date|time|datetime-local|month|week|color|range)$/;
const MOST_SEARCHED = 500;

export function isControl(element: Element): boolean {
  return CONTROL_ROLES.has(roleOf(element));
}

export function isFrame(element: Element): element is HTMLIFrameElement {
  return "contentWindow" in element || element.localName === "embed";
}

export function isFileInput(element: unknown): element is HTMLInputElement {
  return element instanceof HTMLInputElement && element.type === "file";
}

export function isTextField(element: Element | null): element is TextField {
  if (element instanceof HTMLTextAreaElement) return true;
  return element instanceof HTMLInputElement && /^(text|search|email|url|tel|password|number)$/.test(element.type);
}

export function kindOf(element: Element): Kind {
  if (isTextField(element)) return "text";
  if (element instanceof HTMLSelectElement) return "select";
  if (element instanceof HTMLInputElement && PICKERS.test(element.type)) return "picker";
  if (isEditor(element) || (element as { editContext?: unknown }).editContext) return "editor";
  return checkedState(element) === null ? "other" : "toggle";
}

export function takesText(element: Element | null): boolean {
  return !!element && ["text", "editor", "picker"].includes(kindOf(element));
}

export function checkedState(element: Element): boolean | null {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) return element.checked;
  const state = element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed");
  if (state !== null) return state === "true";
  return TOGGLE_ROLES.has(roleOf(element)) ? false : null;
}

/** Neither checked nor unchecked, as the box above a list of which some are. */
export function isMixed(element: Element): boolean {
  return element.ariaChecked === "mixed" || (element instanceof HTMLInputElement && element.indeterminate);
}

/** The element and those drawn inside it, nearest first, up to a bound. */
export function within(element: Element): Element[] {
  const found = [element];
  for (const at of found) {
    if (found.length > MOST_SEARCHED) break;
    for (const child of childrenOf(at).slice(0, MOST_SEARCHED)) if (child instanceof Element) found.push(child);
  }
  return found;
}

/** A label, a wrapper or a line of an editor stands for the one field that it belongs to. */
export function fieldBehind(element: Element): Element {
  if (kindOf(element) !== "other") return element;
  const around = closest(element, isEditor) ?? (closest(element, "label") as HTMLLabelElement | null)?.control;
  if (around && (!isControl(element) || isEditor(around))) return around;
  if (isControl(element) && !FIELD_ROLES.has(roleOf(element))) return element;
  const [only, ...others] = within(element).filter((each) => kindOf(each) !== "other" && isVisible(each));
  return only && !others.length ? only : element;
}

/** The control that a click on the element sets off. */
export function controlAt(element: Element): Element | null {
  const found = closest(element, (at) => isControl(at) || (at instanceof HTMLLabelElement && !!at.control));
  return found instanceof HTMLLabelElement ? (found.control ?? found) : found;
}

export function isDisabled(element: Element): boolean {
  const control = controlAt(element) ?? element;
  return control.matches(":disabled") || closest(element, "[aria-disabled]")?.ariaDisabled === "true";
}

export function isReadOnly(element: Element): boolean {
  return (element as TextField).readOnly === true || element.ariaReadOnly === "true";
}

/** A code editor that takes keys in a speck of a field, and draws its text beside it. */
export function isProxy(field: Element): boolean {
  if ((field as { editContext?: unknown }).editContext && !field.textContent) return true;
  if (!(field instanceof HTMLTextAreaElement)) return false;
  const parent = field.parentElement;
  const clipped = !!parent && parent.offsetHeight <= 2 && getComputedStyle(parent).overflow === "hidden";
  return clipped || field.offsetWidth <= 2 || field.offsetHeight <= 2 || getComputedStyle(field).opacity === "0";
}
