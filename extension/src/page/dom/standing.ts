// Searches of the document that stand from one reading to the next, until a change to the page may touch them.
import { onRelease } from "../visit";

const MOST_CHANGES = 100; // past this, searching again is quicker than following them

const matches = new Map<string, Element[]>();
const findings = new Map<Element, unknown>();
const observer = new MutationObserver(follow);
let changes = 0;

onRelease(forget);

function forget(): void {
  observer.disconnect();
  matches.clear();
  findings.clear();
}

function follow(records: MutationRecord[]): void {
  changes += records.length;
  if (changes > MOST_CHANGES) {
    forget();
    return;
  }
  for (const { type, target, addedNodes } of records) {
    const added = [...addedNodes].filter((node) => node instanceof Element);
    if (type === "childList" && !added.length) continue;
    for (const selector of matches.keys()) {
      if (added.some((element) => element.matches(selector) || element.querySelector(selector)))
        matches.delete(selector);
    }
    for (const root of findings.keys()) {
      if (root.contains(target) || (type === "attributes" && target.contains(root))) findings.delete(root);
    }
  }
}

function catchUp(): void {
  follow(observer.takeRecords());
  changes = 0;
  if (!matches.size && !findings.size) observer.observe(document, { subtree: true, childList: true, attributes: true });
}

/** For a selector that tests only what an element is born with, such as its tag. */
export function standingMatches(root: Document | ShadowRoot, selector: string): Element[] {
  if (root !== document) return [...root.querySelectorAll(selector)];
  catchUp();
  const found = matches.get(selector)?.filter((element) => element.getRootNode() === document);
  matches.set(selector, found ?? [...document.querySelectorAll(selector)]);
  return matches.get(selector) ?? [];
}

/** What was noted about subtrees. A note goes once elements are added to its subtree, or any in or around it changes. */
export function standingNotes<T>(): Map<Element, T> {
  catchUp();
  for (const root of findings.keys()) if (!root.isConnected) findings.delete(root);
  return findings as Map<Element, T>;
}
