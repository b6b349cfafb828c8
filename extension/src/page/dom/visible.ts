import { labelsOf } from "./labels";

/** Whether the element is drawn. It may still be transparent, covered or scrolled away. */
export function isVisible(element: Element): boolean {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  return getComputedStyle(element).display === "contents" && [...element.children].some(isVisible);
}

/** A checkbox, radio button or file input is often hidden, and seen and clicked through its label. */
export function isSeenThroughLabel(element: Element): element is HTMLInputElement {
  return element instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(element.type);
}

export function isObservable(element: Element): boolean {
  return isVisible(element) || (isSeenThroughLabel(element) && labelsOf(element).some(isVisible));
}
