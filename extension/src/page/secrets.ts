// Tells the service worker which values to take out of logs and scripts' results. They go no further.
import { inOneReading } from "./dom/memo";
import { isSensitive, secretsIn, sensitiveValues, setPrivateSelectors } from "./dom/sensitive";
import { allRoots, focusedElement } from "./dom/tree";

const SHORTEST_CARD = 13;

export function secretValues(selectors: string[]): string[] {
  setPrivateSelectors(selectors);
  return inOneReading(() => [...sensitiveValues(), ...allRoots().flatMap(printedSecrets)]);
}

function printedSecrets(root: Document | ShadowRoot): string[] {
  const found: string[] = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { data } = walker.currentNode as Text;
    if (data.length >= SHORTEST_CARD) found.push(...secretsIn(data, root));
  }
  return found;
}

/** Anywhere that a script would look first: the address, the markup, the text and the fields. */
export function holdsAny(values: string[]): boolean {
  const places = allRoots().flatMap((root) => {
    const top = root instanceof Document ? root.documentElement : root;
    const fields = [...root.querySelectorAll<HTMLInputElement>("input, textarea")];
    return [top.innerHTML, top.textContent, ...fields.map(({ value }) => value)];
  });
  places.push(location.href, ...new URLSearchParams(location.search).values());
  return values.some((value) => places.some((place) => place.includes(value)));
}

/** A page may log a password and then clear the field or leave, so values are told as they are typed. */
export function watchTyping(tell: (value: string, replaces: string) => void, signal: AbortSignal): void {
  const told = new WeakMap<EventTarget, string>();
  const hear = (event: Event): void => {
    for (const field of new Set([event.composedPath()[0], focusedElement()])) {
      if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) || !isSensitive(field)) continue;
      const earlier = told.get(field) ?? "";
      told.set(field, field.value);
      if (field.value !== earlier) tell(field.value, field.value.startsWith(earlier) ? earlier : "");
    }
  };
  addEventListener("input", hear, { capture: true, signal });
}
