// The words of a selection or an element, under the same rule of what is sensitive as every other reading.
import { describe } from "../dom/names";
import { isOmitted, isSensitive, WITHHELD, withoutSecrets } from "../dom/sensitive";
import { childrenOf, focusedElement } from "../dom/tree";

export function selectedText(): string {
  const field = focusedElement();
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    const chosen = field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0);
    if (chosen) return isSensitive(field) || isOmitted(field) ? WITHHELD : withoutSecrets(chosen);
  }
  const selection = getSelection();
  if (!selection?.toString().trim()) return "";
  const range = selection.getRangeAt(0);
  // A selection inside a shadow root has no range that can be walked from here.
  if (range.collapsed) return shadowSelection(selection);
  const holder = range.commonAncestorContainer;
  return tidy(wordsOf(holder instanceof Element ? holder : (holder.parentElement as Element), range)) || WITHHELD;
}

function shadowSelection(selection: Selection): string {
  const host = selection.anchorNode?.childNodes[selection.anchorOffset];
  const chosen = selection.toString().trim();
  const squeezed = (text: string) => text.replace(/\s+/g, "");
  return host instanceof Element && squeezed(textOf(host)).includes(squeezed(chosen)) ? chosen : WITHHELD;
}

/** One without words, such as an image or a field, goes by its role and name. */
export function textOf(element: Element): string {
  return tidy(wordsOf(element)) || (isOmitted(element) ? WITHHELD : describe(element));
}

function wordsOf(element: Element, range?: Range): string {
  const style = getComputedStyle(element);
  if (style.display === "none" || isOmitted(element)) return "";
  if (element.localName === "br") return "\n";
  if (isSensitive(element)) return ` ${WITHHELD} `;
  const parts = childrenOf(element).map((child) => {
    const inTree = range?.commonAncestorContainer.getRootNode() === child.getRootNode();
    if (inTree && !range?.intersectsNode(child)) return "";
    if (child instanceof Element) return wordsOf(child, range);
    if (!(child instanceof Text) || style.visibility !== "visible") return "";
    const from = child === range?.startContainer ? range.startOffset : 0;
    const text = child.data.slice(from, child === range?.endContainer ? range.endOffset : undefined);
    return style.whiteSpace.startsWith("pre") ? text : text.replace(/\s+/g, " ");
  });
  const words = parts.join("");
  if (style.display === "table-cell") return `${words.trim()}\t`;
  return /^(inline|contents|ruby)/.test(style.display) ? words : `\n${words}\n`;
}

function tidy(words: string): string {
  const lines = words.split("\n").map((line) => line.trimEnd());
  return withoutSecrets(lines.filter(Boolean).join("\n").trim());
}
