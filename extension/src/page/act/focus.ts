// Moves the focus as a person's click or Tab would, also in a window that does not have the system's focus.
import { closest, contains, focusedElement } from "../dom/tree";
import { within } from "./controls";

export const FOCUSABLE =
  "a[href], button, input, select, textarea, summary, iframe, [tabindex], [contenteditable]:not([contenteditable=false])";

let left: WeakRef<Element> | undefined;

function announce(element: Element, type: "focus" | "blur", relatedTarget: Element | null): void {
  element.dispatchEvent(new FocusEvent(type, { composed: true, relatedTarget }));
  const bubbling = type === "focus" ? "focusin" : "focusout";
  element.dispatchEvent(new FocusEvent(bubbling, { composed: true, bubbles: true, relatedTarget }));
}

/** In a hidden tab Firefox leaves it where it was. */
function bringCaret(to: Element): void {
  if (document.hasFocus() || !(to instanceof HTMLElement && to.isContentEditable)) return;
  const selection = getSelection();
  if (!to.contains(selection?.anchorNode ?? null)) selection?.collapse(to, 0);
}

/** With none, the focus goes back to the page. */
export function moveFocus(to: Element | null, beforeBlur?: () => void): void {
  const from = focusedElement();
  left = undefined;
  if (from === to) return;
  let told = false;
  const hear = () => (told = true);
  const listening = new AbortController();
  for (const type of ["focus", "blur"]) {
    for (const end of [from, to]) end?.addEventListener(type, hear, { capture: true, signal: listening.signal });
  }
  if (to) (to as HTMLElement).focus({ preventScroll: true });
  else (from as HTMLElement | null)?.blur();
  listening.abort();
  if (to && focusedElement() === to) bringCaret(to);
  beforeBlur?.();
  if (told || focusedElement() === from) return;
  if (from && from !== document.body) announce(from, "blur", to);
  if (to) announce(to, "focus", from);
}

/** Focuses the element, or the part of it or around it that takes keys. Gives what has the focus then, if related. */
export function focusOn(target: Element): Element | null {
  const related = () => {
    const focused = focusedElement();
    return focused && contains(target, focused) ? focused : null;
  };
  if (target === document.body || focusedElement() === target) return target;
  moveFocus(target);
  if (related()) return related();
  const taker = within(target).find((part) => part.matches(FOCUSABLE)) ?? closest(target, FOCUSABLE);
  if (taker) moveFocus(taker);
  return focusedElement() === taker ? taker : null;
}

/** Many fields check or keep their value only when they are left. Keys without a target still go to this one. */
export function leave(field: Element, beforeBlur: () => void): void {
  if (focusedElement() !== field) {
    beforeBlur();
    return;
  }
  moveFocus(null, beforeBlur);
  left = new WeakRef(field);
}

export function fieldJustLeft(): Element | undefined {
  const field = left?.deref();
  return field?.isConnected && focusedElement() === document.body ? field : undefined;
}

export function forgetLeftField(): void {
  left = undefined;
}
