// Finds what a workflow names by role, name and surroundings. It counts what fits, and never picks the likeliest.
import type { Sought } from "../protocol.generated";
import { groupOf } from "./dom/groups";
import { nameOf, squeeze } from "./dom/names";
import { withRefs } from "./dom/refs";
import { roleOf } from "./dom/roles";
import { contextOf } from "./dom/rows";
import { isOmitted, isSensitive } from "./dom/sensitive";
import { allRoots, closest, contains, lineage, queryAll } from "./dom/tree";
import { isObservable, isVisible } from "./dom/visible";
import { frameKey } from "./frames";
import type { PageHandlers } from "./visit";

const SIGN_IN = [
  "input[type=password]:not([autocomplete~=new-password])",
  "input[autocomplete~=one-time-code]",
  "input[autocomplete~=username]",
].join();
const LONGEST_CONTEXT = 400;

function whole(source: string): RegExp {
  return new RegExp(`^(?:${source})$`, "is");
}

function matches(sought: Sought, roots: (Document | ShadowRoot)[]): Element[] {
  const [name, word] = [whole(sought.name), sought.word.toLowerCase()];
  const modal = queryAll("dialog:modal", roots).at(-1);
  // Naming every element without a role would take long, so their own text is tried first.
  const mayFit = (element: Element) =>
    sought.role !== "" ||
    element.matches("[aria-label], [aria-labelledby], [title], [alt], :has([aria-label], [title], [alt])") ||
    element.textContent.toLowerCase().includes(word);
  const named = queryAll("*", roots).filter(
    (element) =>
      roleOf(element) === sought.role &&
      mayFit(element) &&
      isObservable(element) &&
      name.test(nameOf(element)) &&
      !isOmitted(element) &&
      !closest(element, "[inert]") &&
      (!modal || contains(modal, element)),
  );
  const outer = new Set(named.flatMap((element) => [...lineage(element)].slice(1)));
  let found = named.filter((element) => !outer.has(element));
  if (sought.context !== null) found = found.filter(inContext(whole(sought.context)));
  if (sought.group !== null) {
    const group = whole(sought.group);
    const inside = found.filter((element) => group.test(groupOf(element)));
    found = inside.length || found.length > 1 ? inside : found.filter((element) => !groupOf(element));
  }
  const [first] = found;
  const sameLink = (other: Element) =>
    other instanceof HTMLAnchorElement && other.href === (first as HTMLAnchorElement).href;
  const leadsAway = first instanceof HTMLAnchorElement && /^(?!#|javascript:)./i.test(first.getAttribute("href") ?? "");
  return first && leadsAway && found.every(sameLink) ? [first] : found;
}

/** The last card of a list no longer repeats, and so is no row, but the same words still stand around its control. */
function inContext(context: RegExp): (element: Element) => boolean {
  return (element) => context.test(contextOf(element) || wordsAround(element));
}

function wordsAround(element: Element): string {
  for (const around of [...lineage(element)].slice(1)) {
    if (around.textContent.length > LONGEST_CONTEXT) break;
    const walker = document.createTreeWalker(around, NodeFilter.SHOW_TEXT);
    const words: string[] = [];
    while (walker.nextNode()) {
      const parent = walker.currentNode.parentElement;
      const own = !parent || element.contains(parent) || parent.closest("button, [role=button], select, textarea");
      if (!own && isVisible(parent) && !isSensitive(parent)) words.push(walker.currentNode.textContent ?? "");
    }
    const text = squeeze(words.join(" "));
    if (text) return text;
  }
  return "";
}

export const replayHandlers = {
  "page.seek": ({ target, first_ref }, visit) =>
    withRefs(visit, (refs) => {
      refs.next = first_ref;
      const roots = allRoots();
      const found = target ? matches(target, roots) : [];
      const ref = found[0] && found.length === 1 ? refs.give(found[0]) : null;
      const frames = target ? [] : queryAll("iframe, frame", roots).filter((f) => isVisible(f) && !isSensitive(f));
      return {
        count: found.length,
        ref,
        frames: frames.map((frame) => ({ key: frameKey(frame as HTMLIFrameElement), name: nameOf(frame) })),
        sign_in: queryAll(SIGN_IN, roots).some(isVisible),
        next_ref: refs.next,
      };
    }),
} satisfies PageHandlers;
