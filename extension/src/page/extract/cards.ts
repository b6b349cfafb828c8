// Repeated elements that are not marked up as a table: cards, search results, rows of plain boxes.
import { isNativeField } from "../dom/roles";
import type { Setting } from "../dom/setting";
import { boxOf, childrenOf, isSensitive, isVisible, lineage, parentOf, withoutSecrets } from "./engine";
import { drawnChildren, enter, textOf } from "./seen";
import { type Cells, type Layout, type Line, numberIn, type Settings, type Source } from "./source";
import { isBold } from "./table";

const CHROME = "nav, header, footer, aside, [role=navigation], [role=menu], [role=tablist], [role=banner]";
const NO_CARDS = /^(head|script|style|svg|select|table|template|pre|p|br)$/;
const STATE_CLASS = /(^|[-_])(odd|even|first|last|active|selected|featured|is|has)([-_]|$)/i;
const LINK = "link";
const SAMPLE = 30;
const MOST_COLUMNS = 200;
const HEADER_LEVELS = 4;

const elementsIn = (element: Element) => childrenOf(element).filter((child) => child instanceof Element);
const classOf = (element: Element) => [...element.classList].find((name) => !STATE_CLASS.test(name)) ?? "";
const kindOf = (element: Element) => `${element.localName}.${classOf(element)}`;
const hasOwnText = (element: Element) =>
  childrenOf(element).some((child) => child instanceof Text && /\S/.test(child.data));

function leavesOf(element: Element): Element[] {
  if (/^(script|style|svg|template)$/.test(element.localName)) return [];
  return hasOwnText(element) ? [element] : elementsIn(element).flatMap(leavesOf);
}

interface Group {
  parents: Element[];
  tag: string;
  members: Element[];
}

/** Children with one tag, pooled over parents of one class, since cards are often dealt into rows or sections. */
function groupsIn(scope: Element): Group[] {
  const pools = new Map<string | Element, Map<string, Group>>();
  const visit = (parent: Element): void => {
    if (parent !== scope && (parent.matches(`${CHROME}, [data-tabhand-omit]`) || !isVisible(parent))) return;
    const key = classOf(parent) ? `${parent.localName}.${parent.classList}` : parent;
    const pool = pools.get(key) ?? new Map<string, Group>();
    pools.set(key, pool);
    for (const child of elementsIn(parent)) {
      if (NO_CARDS.test(child.localName) && !(parent === scope && child.localName === "p")) continue;
      const group = pool.get(child.localName) ?? { parents: [], tag: child.localName, members: [] };
      pool.set(child.localName, group);
      if (group.parents.at(-1) !== parent) group.parents.push(parent);
      if (group.members.push(child) <= 10 * SAMPLE) visit(child);
    }
  };
  visit(scope);
  return [...pools.values()].flatMap((pool) => [...pool.values()]).filter((group) => group.members.length > 1);
}

/** The text that a group holds, weighed by how much its members are records of one form. */
function weigh({ members, parents }: Group): number {
  const sample = members
    .slice(0, SAMPLE)
    .filter(isVisible)
    .map((member) => ({ member, leaves: leavesOf(member) }));
  const filled = sample.filter(({ leaves }) => leaves.length);
  if (filled.length < 2 || members.length <= parents.length) return 0;
  const forms = Map.groupBy(
    filled,
    ({ member, leaves }) => `${kindOf(member)} ${leaves[0]?.localName} ${leaves.length > 1}`,
  );
  const likeness = Math.max(...[...forms.values()].map((same) => same.length)) / filled.length;
  const leaves = filled.flatMap((each) => each.leaves);
  const chars = leaves.reduce((sum, leaf) => sum + leaf.textContent.trim().length, 0);
  const count = (members.length * filled.length) / sample.length;
  const record = leaves.length / filled.length >= 1.5 ? 1 : 0.25;
  return (chars / filled.length) * count * likeness ** 2 * record * Math.log10(count);
}

export function cardsIn(scope: Element): { source: Cards; size: number }[] {
  const weighed = groupsIn(scope).map((group) => ({ source: new Cards(group, scope), size: weigh(group) }));
  return weighed.filter(({ size }) => size > 0);
}

/** A last page may hold one card, which nothing repeats. */
export function loneCard(shape: string, scope: Element): Cards | undefined {
  const [kind, tag] = shape.split(" > ");
  const parents = tag
    ? [...scope.querySelectorAll("[class]")].filter((each) => kindOf(each) === kind && isVisible(each))
    : [];
  return tag && parents.length === 1 ? new Cards({ parents, tag, members: [] }, scope) : undefined;
}

function nameFor(element: Element): string {
  const given = element.getAttribute("itemprop") ?? element.getAttribute("data-label");
  const word = classOf(element).match(/^(?:[a-z]+[-_]+)*([a-z]{3,20})$/i)?.[1];
  const byTag = /^h[1-6]$/.test(element.localName) ? "title" : element.localName === "time" ? "time" : "";
  const name = given && /^[\p{L} ]{1,30}$/u.test(given) ? given : byTag || word || "text";
  return isSensitive(element) ? "text" : name;
}

export class Cards implements Source {
  readonly cards = true;
  readonly root: Element;
  readonly shape: string;
  private readonly fields = new Map<string, { at: number; key: string; name: string; left: number; right: number }>();
  private readonly order: string[] = [];
  private header: { text: string; left: number; right: number }[] = [];

  constructor(
    private readonly group: Group,
    scope: Element,
  ) {
    const [first = scope] = group.parents;
    this.root = [...lineage(first)].find((outer) => group.parents.every((parent) => outer.contains(parent))) ?? scope;
    this.shape = `${kindOf(first)} > ${group.tag}`;
  }

  lines(): Line[] {
    const members = this.members();
    return members.slice(this.leadsWithHeader(members) ? 1 : 0).map((member) => ({
      parts: [member],
      index:
        member.hasAttribute("aria-setsize") && this.group.parents.length < 2
          ? numberIn(member, "aria-posinset")
          : undefined,
    }));
  }

  reader(): (line: Line, settings: Settings) => Cells | undefined {
    return ({ parts: [card] }, settings) => {
      const setting = card && enter(card, settings.around(card));
      if (!setting) return undefined;
      const cells: Cells = [];
      let before = "";
      this.eachField(setting, "", (key, field, text) => {
        const at = this.column(key, before, field);
        cells[at] = cells[at] ? `${cells[at]}\n${text}` : text;
        before = key;
      });
      const link = cells.length ? linkOf(setting) : "";
      if (link) cells[this.column(LINK, "", card)] = link;
      return cells;
    };
  }

  survey(settings: Settings): number[] {
    const members = this.members().filter((member) => leavesOf(member).length);
    const [first] = members;
    if (!first) return [];
    const above = [...lineage(first)]
      .slice(1, HEADER_LEVELS + 1)
      .flatMap((outer) => outer.previousElementSibling ?? []);
    for (const row of this.leadsWithHeader(members) ? [first] : above) {
      const setting = enter(row, settings.around(row));
      const header: typeof this.header = [];
      if (setting) this.eachField(setting, "", (_, field, text) => header.push({ text, ...boxOf(field) }));
      if (isOneLine(leavesOf(row)) && isOneLine(leavesOf(first)) && header.length >= leavesOf(first).length) {
        this.header = header;
        break;
      }
    }
    return [];
  }

  layout(): Layout {
    const keys = [...this.order.filter((key) => key !== LINK), ...this.order.filter((key) => key === LINK)];
    const columns = keys
      .flatMap((key) => this.fields.get(key) ?? [])
      .map(({ at, key, name, left, right }) => {
        const over = this.header.find((head) => Math.abs(head.left - left) < 12 || Math.abs(head.right - right) < 12);
        return { at, key, name: key === LINK ? LINK : (over?.text ?? name) };
      });
    return { columns, named: true, footer: [] };
  }

  total(): number | undefined {
    const [first] = this.members();
    return first && this.group.parents.length < 2 ? numberIn(first, "aria-setsize") : undefined;
  }

  private members(): Element[] {
    const { parents, tag } = this.group;
    const [first = this.root] = parents;
    const like = (other: Element) => `${other.classList}` === `${first.classList}`;
    const now =
      parents.length > 1 ? [this.root, ...this.root.getElementsByTagName(first.localName)].filter(like) : parents;
    return (now.length ? now : parents).flatMap(elementsIn).filter((child) => child.localName === tag);
  }

  private leadsWithHeader([first, second]: Element[]): boolean {
    const leaves = first && second ? leavesOf(first) : [];
    return !!second && isOneLine(leaves) && isBold(leaves) && !isBold(leavesOf(second));
  }

  /** A field is an element with text of its own. Its key is its path in the card. */
  private eachField(setting: Setting, key: string, found: (key: string, field: Element, text: string) => void): void {
    const { element } = setting;
    if (hasOwnText(element) || isNativeField(element) || /^(ul|ol|h[1-6])$/.test(element.localName)) {
      const text = textOf(setting);
      if (text) found(key, element, text);
      return;
    }
    const counts = new Map<string, number>();
    const children = drawnChildren(element).filter((child) => child instanceof Element);
    for (const child of children) {
      const kind = kindOf(child);
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      const inner = enter(child, setting);
      // A link or an emphasis that only some cards have must not make a column of its own.
      const wraps = children.length === 1 && key && /^(a|b|strong|em|i|span)$/.test(child.localName);
      if (inner) this.eachField(inner, wraps ? key : `${key}/${kind} ${counts.get(kind)}`, found);
    }
  }

  private column(key: string, before: string, field: Element): number {
    const known = this.fields.get(key) ?? (this.fields.size >= MOST_COLUMNS ? this.fields.get(before) : undefined);
    if (known) return known.at;
    const holder =
      classOf(field) || field.hasAttribute("itemprop") || /^h\d|time/.test(field.localName) ? field : parentOf(field);
    const name = holder && key.split("/").length > 2 ? nameFor(holder) : key ? nameFor(field) : "text";
    const { left, right } = boxOf(field);
    this.order.splice(this.order.indexOf(before) + 1, 0, key);
    this.fields.set(key, { at: this.fields.size, key, name, left, right });
    return this.fields.size - 1;
  }
}

function isOneLine(leaves: Element[]): boolean {
  const boxes = leaves.map(boxOf);
  return boxes.length > 1 && boxes.every((box, at) => !at || box.left >= (boxes[at - 1]?.right ?? 0) - 1);
}

function linkOf({ element }: Setting): string {
  const links = [
    element.closest("a[href]"),
    element.querySelector(":is(h1, h2, h3, h4) a[href]"),
    ...element.querySelectorAll("a[href]"),
  ];
  const leadsAway = (link: Element | null): link is HTMLAnchorElement =>
    link instanceof HTMLAnchorElement && /^https?:/.test(link.href) && !link.getAttribute("href")?.startsWith("#");
  const link = links.filter(leadsAway).find((each) => isVisible(each) && !isSensitive(each));
  return link ? withoutSecrets(link.href) : "";
}
