import type { Visit } from "../visit";
import { withRefs } from "./refs";
import { secretsIn, sensitiveElements } from "./sensitive";
import { allRoots, childrenOf } from "./tree";

/** What a capture must cover, in this document's viewport coordinates. */
export function rectsToMask(visit: Visit): DOMRect[] {
  return withRefs(visit, () => {
    const roots = allRoots();
    const rects = [...sensitiveElements(roots).flatMap(rectsOf), ...roots.flatMap(secretTextRects)];
    return rects.filter((rect) => rect.width > 0 && rect.height > 0);
  });
}

/** Also those of whatever spills out of the element or floats away from it. */
function rectsOf(node: Node): DOMRect[] {
  if (node instanceof Text) return textRects(node, 0, node.length);
  if (!(node instanceof Element)) return [];
  const box = node.getBoundingClientRect();
  const spills = (rect: DOMRect) =>
    rect.left < box.left || rect.top < box.top || rect.right > box.right || rect.bottom > box.bottom;
  const style = getComputedStyle(node);
  if (style.display === "none") return [];
  const clips = style.overflowX !== "visible" && style.overflowY !== "visible" && style.display !== "inline";
  const children = childrenOf(node);
  return [box, ...(clips ? children.flatMap(floatingRects) : children.flatMap(rectsOf)).filter(spills)];
}

function floatingRects(node: Node): DOMRect[] {
  if (!(node instanceof Element)) return [];
  const floats = /fixed|absolute/.test(getComputedStyle(node).position);
  return floats ? rectsOf(node) : childrenOf(node).flatMap(floatingRects);
}

function secretTextRects(root: Document | ShadowRoot): DOMRect[] {
  const rects: DOMRect[] = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode as Text;
    for (const secret of secretsIn(node.data, root)) {
      for (let at = node.data.indexOf(secret); at >= 0; at = node.data.indexOf(secret, at + 1)) {
        rects.push(...textRects(node, at, at + secret.length));
      }
    }
  }
  const fields = [...root.querySelectorAll<HTMLInputElement>("input, textarea")];
  const repeating = fields.filter((field) => secretsIn(field.value, root).length);
  return [...rects, ...repeating.map((field) => field.getBoundingClientRect())];
}

function textRects(node: Text, from: number, to: number): DOMRect[] {
  const range = new Range();
  range.setStart(node, from);
  range.setEnd(node, to);
  return [...range.getClientRects()];
}
