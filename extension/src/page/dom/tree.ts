// The flat tree: the DOM as it is drawn, through open and closed shadow roots and their slots.
import { perReading } from "./memo";

// Asking the browser for a closed root costs several times more than reading an element. Text-level elements are
// the most numerous and the least likely hosts, so they are asked about only when they have nothing of their own.
const BLOCK_HOSTS = new Set(["article", "aside", "body", "div", "footer", "header", "main", "nav", "section"]);
const TEXT_HOSTS = new Set(["blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "p", "span"]);

// A built-in element is given its root when it is made. One that was given it later no longer draws its children.
const rootless = new WeakSet<Element>();

export const shadowRootOf = perReading((element: Element): ShadowRoot | null => {
  const open = element.shadowRoot;
  if (open) return open;
  const tag = element.localName;
  const custom = tag.includes("-");
  const mayHost = BLOCK_HOSTS.has(tag) || (TEXT_HOSTS.has(tag) ? !element.firstChild : custom);
  if (!mayHost || (rootless.has(element) && element.firstElementChild?.checkVisibility())) return null;
  if (!(element instanceof HTMLElement)) return null;
  // Firefox has a property where Chromium has a function.
  if ("openOrClosedShadowRoot" in element) return element.openOrClosedShadowRoot as ShadowRoot | null;
  const root = chrome.dom.openOrClosedShadowRoot(element);
  if (!root && !custom) rootless.add(element);
  return root;
});

export const parentOf = perReading((node: Node): Element | null => {
  const parent = node.parentElement;
  if (!parent) return node.parentNode instanceof ShadowRoot ? node.parentNode.host : null;
  const root = shadowRootOf(parent);
  if (!root) return parent;
  // `assignedSlot` does not tell of slots in closed roots.
  const slot = (node as Element | Text).assignedSlot;
  return slot ?? [...root.querySelectorAll("slot")].find((each) => each.assignedNodes().includes(node)) ?? parent;
});

export function childrenOf(element: Element): Node[] {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length) return assigned;
  const children: Node[] = [];
  for (let child = (shadowRootOf(element) ?? element).firstChild; child; child = child.nextSibling)
    children.push(child);
  return children;
}

/** The node's element and those around it, innermost first. */
export function* lineage(node: Node): Generator<Element> {
  for (let at = node instanceof Element ? node : parentOf(node); at; at = parentOf(at)) yield at;
}

export function closest(node: Node, test: string | ((element: Element) => boolean)): Element | null {
  for (const at of lineage(node)) if (typeof test === "string" ? at.matches(test) : test(at)) return at;
  return null;
}

export function contains(outer: Element, node: Node): boolean {
  return outer.contains(node) || closest(node, (at) => at === outer) !== null;
}

/** The document and every shadow root in it. This visits each element, so it is not for a snapshot's path. */
export function allRoots(): (Document | ShadowRoot)[] {
  const roots: (Document | ShadowRoot)[] = [document];
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    while (walker.nextNode()) {
      const inner = shadowRootOf(walker.currentNode as Element);
      if (inner) roots.push(inner);
    }
  }
  return roots;
}

export function queryAll(selector: string, roots = allRoots()): Element[] {
  return roots.flatMap((root) => [...root.querySelectorAll(selector)]);
}

export function focusedElement(): Element | null {
  let focused = document.activeElement;
  for (let inner = focused; inner; inner = shadowRootOf(inner)?.activeElement ?? null) focused = inner;
  return focused;
}
