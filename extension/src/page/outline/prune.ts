// The second pass: drops what is empty, said twice or behind a modal dialog, and puts dialogs first.
import { centreOf, intersection, viewport } from "../dom/boxes";
import { labelsOf } from "../dom/labels";
import { givenName, nameOf, shorten, squeeze } from "../dom/names";
import { CONTROL_ROLES, FIELD_ROLES, isNativeField, TOGGLE_ROLES } from "../dom/roles";
import { WITHHELD } from "../dom/sensitive";
import { contains, parentOf } from "../dom/tree";
import { clueTo, iconIn, LONGEST_VALUE, quoted } from "./facts";
import { eachPart, type Group, type Item, isGap, type Part, solid, type Words, wordsIn } from "./parts";

const LONGEST_LABEL = 120;
const SHORT_NAME = 40;
const LEAST_PICTURE = 48; // pixels

export function prune(parts: Part[]): Part[] {
  return pruneAll(parts, labelTexts(parts));
}

/** The text nodes that name a field in the outline, each with that name. */
function labelTexts(parts: Part[], texts = new Map<Node, string>()): Map<Node, string> {
  for (const part of parts) {
    if (isGap(part) || part.kind === "words") continue;
    labelTexts(part.children, texts);
    if (part.kind !== "item" || !(FIELD_ROLES.has(part.role) || TOGGLE_ROLES.has(part.role))) continue;
    // Where a page repeats an id, the labels of a later field point at this one too, and must stay as text.
    for (const [label] of Map.groupBy(labelsOf(part.node), (each) => squeeze(each.textContent)).values()) {
      if (!label) continue;
      const walker = document.createTreeWalker(label, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
      while (walker.nextNode()) texts.set(walker.currentNode, part.name);
      for (const slot of label.querySelectorAll("slot"))
        for (const node of slot.assignedNodes()) texts.set(node, part.name);
    }
  }
  return texts;
}

function pruneAll(parts: Part[], labels: Map<Node, string>, out: Part[] = []): Part[] {
  for (const part of parts) {
    if (isGap(part)) out.push(part);
    else if (part.kind === "words") {
      if (!labels.get(part.node)?.includes(part.text.trim()) && !repeatsMask(part, out)) out.push(part);
    } else if (
      !(part.kind === "item" && part.role === "image" && part.name && labels.get(part.node)?.includes(part.name))
    ) {
      if (part.kind === "item" && !part.name && isUnexplained(part, out)) part.facts.push(...clueTo(part.node));
      // A badge's number says nothing of what it counts.
      else if (part.kind === "item" && /^\d{1,3}\+?$/.test(part.name)) part.facts.push(...iconIn(part.node));
      part.children = part.children.length ? pruneAll(part.children, labels) : part.children;
      for (const kept of part.kind === "item" ? pruneItem(part) : pruneGroup(part)) out.push(kept);
    }
  }
  return out;
}

/** A field is explained by the text before it, or by its value. */
function isUnexplained({ role, facts }: Item, before: Part[]): boolean {
  if (!FIELD_ROLES.has(role)) return CONTROL_ROLES.has(role);
  const last = before.findLast((part) => !isGap(part)) as Exclude<Part, string> | undefined;
  return last?.kind !== "words" && !facts[0]?.startsWith("=");
}

/** How many pieces a private text has is private too. */
function repeatsMask(words: Words, before: Part[]): boolean {
  if (words.text !== WITHHELD) return false;
  const last = before.findLast((part) => !isGap(part)) as Exclude<Part, string> | undefined;
  return last?.kind === "words" && last.text === WITHHELD;
}

function pruneItem(item: Item): Part[] {
  if (item.role === "clickable" || item.role === "draggable") return pruneClickable(item);
  const inside = solid(item.children);
  if (item.role === "image" || item.role === "canvas") {
    const large = Math.min(item.box.right - item.box.left, item.box.bottom - item.box.top) >= LEAST_PICTURE;
    if (!/[\p{L}\p{N}]/u.test(item.name) && !(large && item.role === "canvas")) return item.children;
  }
  if (!inside.length) return [item];
  if (FIELD_ROLES.has(item.role)) return [withValue(item)];
  // A card that is one long link keeps its lines.
  if (item.name.endsWith("…") && item.name.length > LONGEST_LABEL)
    return [{ ...item, name: shorten(item.name, SHORT_NAME) }];
  const said = (part: Part) =>
    !isGap(part) &&
    (part.kind === "words"
      ? item.name.includes(squeeze(part.text))
      : part.kind === "item" && part.role === "image" && item.name.includes(part.name));
  item.children = inside.every(said) ? [] : item.children.filter((part) => !said(part));
  return [item];
}

/** The one line that an editor or a custom combobox shows is its value. */
function withValue(field: Item): Item {
  const inside = solid(field.children);
  const between = field.children.slice(
    field.children.indexOf(inside[0] as Part),
    field.children.indexOf(inside.at(-1) as Part),
  );
  if (isNativeField(field.node) || inside.some((part) => part.kind !== "words") || between.includes("block"))
    return field;
  const value = wordsIn(field.children);
  if (value.length > LONGEST_VALUE) return field;
  const facts = field.facts.filter((fact) => !/^(= |hint )/.test(fact));
  return { ...field, facts: [`= ${quoted(value)}`, ...facts], children: [] };
}

function pruneClickable(item: Item): Part[] {
  const inside = solid(item.children);
  const text = wordsIn(item.children);
  const controls = inside.filter((part) => part.kind === "item" && part.role !== "image");
  // A wrapper around a control adds nothing to it.
  if (controls.length && !text && item.role === "clickable") return item.children;
  const whole = inside.every((part) => part.kind === "words") && text.length <= LONGEST_LABEL;
  const given = item.node.hasAttribute("aria-label") ? nameOf(item.node) : "";
  // A menu's title or a card's first line names it.
  const [first] = inside;
  if (!given && !whole && first?.kind === "words" && first.text.length <= SHORT_NAME) {
    return [{ ...item, name: squeeze(first.text), children: item.children.filter((part) => part !== first) }];
  }
  // A handle must not pass for the control that it holds.
  const bare = controls.length > 0 && !text;
  const name = given || (whole && text) || (bare ? "" : shorten(nameOf(item.node), SHORT_NAME));
  const facts = name || bare ? item.facts : [...item.facts, ...clueTo(item.node)];
  const children = (whole && name.includes(text)) || (!text && !controls.length) ? [] : item.children;
  return [{ ...item, name, facts, children }];
}

function pruneGroup(group: Group): Part[] {
  const inside = solid(group.children);
  if (group.role === "cell") return [inside.length ? group : { ...group, facts: iconIn(group.node) }];
  if (group.role === "row") {
    const cells = inside.flatMap((cell) =>
      cell.kind === "group" && cell.role === "cell" ? solid(cell.children) : cell,
    );
    if (!cells.length) return [];
    return isLayout(group) ? ["block", ...inside.flatMap(unwrapCell)] : [group];
  }
  if (!inside.length) return [];
  const isRow = (part: Part) => !isGap(part) && part.kind === "group" && part.role === "row";
  const plain =
    (group.role === "table" && ![...eachPart(group.children)].some(isRow)) ||
    (group.role === "navigation" && inside.length === 1 && inside[0]?.kind === "group" && !givenName(group.node)) ||
    (group.role === "form" && !givenName(group.node));
  if (!plain) return [group];
  return group.facts.length ? [{ ...group, role: "scroller" }] : group.children;
}

function unwrapCell(part: Words | Item | Group): Part[] {
  return part.kind === "group" && part.role === "cell" ? [...part.children, "block"] : [part];
}

/** A row that holds tables, headings or long lists arranges the page, and is no record. */
function isLayout(row: Group): boolean {
  let count = 0;
  for (const part of eachPart(row.children)) {
    if (part.kind === "group" && (part.role === "table" || part.role === "row")) return true;
    if (part.kind === "group" && part.role === "cell") count = 0;
    else if (part.kind === "item" && ++count > 12) return true;
  }
  return false;
}

/** Also says whether a modal dialog covers anything, which is then left out. */
export function dialogsFirst(parts: Part[]): { parts: Part[]; covered: boolean } {
  const dialogs: Group[] = [];
  let rest = filterParts(parts, (part) => !(part.kind === "group" && part.role === "dialog" && dialogs.unshift(part)));
  let covered = false;
  if (dialogs.some(({ node }) => node.matches(":modal, [aria-modal=true]"))) {
    rest = filterParts(rest, (part) => {
      const kept = part.kind === "group" || isOnTop(part);
      covered ||= !kept;
      return kept;
    });
  }
  return { parts: [...dialogs, ...rest], covered };
}

function filterParts(parts: Part[], keep: (part: Words | Item | Group) => boolean): Part[] {
  return parts.flatMap((part): Part[] => {
    if (isGap(part)) return [part];
    if (!keep(part)) return [];
    if (part.kind !== "group") return [part];
    const children = filterParts(part.children, keep);
    return solid(children).length || part.role === "cell" ? pruneGroup({ ...part, children }) : [];
  });
}

function isOnTop(part: Words | Item): boolean {
  const element = part.node instanceof Element ? part.node : parentOf(part.node);
  if (!element || element.closest("[role=alert], [role=status], [role=tooltip]")) return true;
  const root = element.getRootNode() as Document | ShadowRoot;
  const hit = root.elementFromPoint(...centreOf(intersection(part.box, viewport())));
  return hit !== null && contains(element, hit);
}
