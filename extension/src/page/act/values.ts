// Reads what a field holds, for the read-back after an action.
import type { Reading } from "../../protocol.generated";
import { quote, shorten } from "../dom/names";
import { isEditor, isNativeField } from "../dom/roles";
import { isSensitive, withoutSecrets } from "../dom/sensitive";
import { childrenOf } from "../dom/tree";
import { onRelease } from "../visit";
import { isProxy, isTextField } from "./controls";
import { widgetAround } from "./reach";

const LONGEST_SHOWN = 200;
const MOST_KEPT = 100;

const given = new Map<string, { field: Element; value: string | null }>();

onRelease(() => given.clear());

export function heldBy(field: Element): string {
  if (isProxy(field)) return drawnText(widgetAround(field));
  if (isTextField(field) || field instanceof HTMLInputElement) return field.value;
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map((option) => option.label).join(", ");
  return drawnText(field);
}

/** Without placeholders, line numbers and other things that an editor draws and does not hold. */
export function drawnText(element: Element): string {
  const text = (node: Node): string => {
    if (node instanceof Text) return node.data;
    if (!(node instanceof HTMLElement) || isTextField(node)) return "";
    if (node.localName === "br") return "\n";
    const { display, visibility, pointerEvents } = getComputedStyle(node);
    const ornament = node.contentEditable === "false" && (pointerEvents === "none" || node.ariaHidden === "true");
    if (display === "none" || visibility === "hidden" || ornament || node.localName === "style") return "";
    const inner = childrenOf(node).map(text).join("");
    return /^(inline|contents)/.test(display) || inner.endsWith("\n") ? inner : `${inner}\n`;
  };
  return text(element).replace(/\n+$/, "");
}

export function reading(field: Element, verdict: Reading["verdict"], value = heldBy(field)): Reading {
  return { verdict, value: isSensitive(field) ? null : quote(shorten(withoutSecrets(value), LONGEST_SHOWN)) };
}

export function noteGiven(ref: string, field: Element, { verdict }: Reading): void {
  if (given.size >= MOST_KEPT) given.delete(given.keys().next().value ?? "");
  given.set(ref, { field, value: verdict === "held" || verdict === "reformatted" ? stateOf(field) : null });
}

/** The fields that have lost what they were given, which a comparison of two looks would miss. Each is told once. */
export function takeSpoiled(): Element[] {
  const lost = [...given].filter(([, { field, value }]) => stateOf(field) !== value);
  for (const [ref] of lost) given.delete(ref);
  const holdsItself = (field: Element) =>
    isEditor(field) || (isNativeField(field) && field.type !== "file" && !isProxy(field));
  return lost.map(([, { field }]) => field).filter((field) => field.isConnected && holdsItself(field));
}

export function intactRefs(): string[] {
  return [...given].filter(([, { field, value }]) => stateOf(field) === value).map(([ref]) => ref);
}

function stateOf(field: Element): string {
  return `${(field as HTMLInputElement).checked} ${field.ariaChecked} ${(field as HTMLInputElement).value ?? field.textContent}`;
}
