import { perReading } from "./memo";
import { standingMatches } from "./standing";

const LABELABLE = /^(button|input|meter|output|progress|select|textarea)$|-/; // custom elements may be fields

// A field's own `labels` searches its whole tree again after any change to the page, once for each field.
const labelsByTarget = perReading((root: Node) => {
  const labels = standingMatches(root as Document | ShadowRoot, "label") as HTMLLabelElement[];
  return Map.groupBy(labels, (label) => label.htmlFor);
});

/** The elements that `aria-labelledby` names, or else the element's labels. */
export const labelsOf = perReading((element: Element): Element[] => {
  const named = referredTo(element, "aria-labelledby");
  if (named.length || !LABELABLE.test(element.localName)) return named;
  const isFirst = element.id && (element.getRootNode() as Document).getElementById?.(element.id) === element;
  const pointing = (isFirst && labelsByTarget(element.getRootNode()).get(element.id)) || [];
  const around = element.closest("label");
  return around && !around.htmlFor && around.control === element ? [around, ...pointing] : pointing;
});

export function referredTo(element: Element, attribute: string): Element[] {
  const ids = element.getAttribute(attribute);
  if (!ids || !element.isConnected) return [];
  const root = element.getRootNode() as Document | ShadowRoot;
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}
