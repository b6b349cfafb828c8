// Which table, or which list of cards, a target means.
import type { Likeness } from "../../protocol.generated";
import { cardsIn, loneCard } from "./cards";
import { boxOf, closest, contains, isOmitted, isVisible, lineage, parentOf, perReading, queryAll } from "./engine";
import type { Source } from "./source";
import { sizeOfTable, TABLES, Table } from "./table";

const SMALL_TABLE = 2_000; // characters; beside a larger table, cards are not looked for
const TABLE_WEIGHT = 8; // markup that says "table" counts for more than mere repetition
const LEVELS_UP = 4;

export interface Choice {
  source: Source;
  like: Likeness;
  others: number;
}

const matches = perReading((selector: string) => queryAll(selector));

function isDrawn(element: Element): boolean {
  const { left, right } = boxOf(element);
  return isVisible(element) && !isOmitted(element) && (right > Math.max(left, -scrollX) || !element.checkVisibility());
}

/** A grid may be built of several `table` elements. */
function outermost(table: Element): Element {
  const parent = parentOf(table);
  const outer = parent && closest(parent, `${TABLES}, td, th, [role=row]`);
  return outer?.matches(TABLES) ? outermost(outer) : table;
}

function tablesIn(scope: Element): { source: Source; size: number }[] {
  const roots = new Set(
    matches(TABLES)
      .filter((table) => contains(scope, table) && isDrawn(table))
      .map(outermost),
  );
  const sized = [...roots].map((root) => ({ source: new Table(root), size: sizeOfTable(root) * TABLE_WEIGHT }));
  return sized.filter(({ size }) => size > 0);
}

function largest(scope: Element): Source | undefined {
  const tables = tablesIn(scope);
  const plain = tables.some(({ size }) => size > SMALL_TABLE * TABLE_WEIGHT);
  const holdsNoTable = ({ source }: { source: Source }) =>
    !tables.some((table) => contains(source.root, table.source.root) || contains(table.source.root, source.root));
  const cards = plain ? [] : cardsIn(scope).filter(holdsNoTable);
  return [...tables, ...cards].sort((one, other) => other.size - one.size)[0]?.source;
}

function meantBy(target: Element): Source | undefined {
  const own = closest(target, TABLES);
  const lays = own && own !== target && !sizeOfTable(outermost(own)) && target.querySelector(TABLES);
  if (own && !lays && sizeOfTable(outermost(own))) return new Table(outermost(own));
  const around = [...lineage(target)].slice(0, LEVELS_UP);
  if (own && !lays) {
    // A header that is a table of its own lies right above its body.
    const body = around
      .flatMap(tablesIn)
      .find(
        ({ source }) =>
          Math.abs(boxOf(source.root).left - boxOf(own).left) < 20 &&
          boxOf(source.root).top < boxOf(own).bottom + 4 &&
          boxOf(source.root).bottom > boxOf(own).bottom,
      );
    return body?.source ?? new Table(own);
  }
  // The target may be one of the cards.
  const holds = (source: Source) => source.lines().some(({ parts }) => parts.some((part) => contains(part, target)));
  const inside = largest(target);
  if (inside && (!inside.cards || inside.lines().length > 3)) return inside;
  const outer = around
    .slice(1)
    .map(largest)
    .find((source) => source?.cards && holds(source));
  const alike = outer?.lines().filter(({ parts }) => parts[0]?.className === target.className).length ?? 0;
  return inside && alike < 3 ? inside : outer;
}

function peersOf(shape: string): Source[] {
  const all = shape.startsWith("table") ? tablesIn(document.body) : cardsIn(document.body);
  return all.map(({ source }) => source).filter((source) => source.shape === shape);
}

export function choose(target: Element | undefined): Choice | undefined {
  const scope = target ?? document.querySelector("dialog:modal") ?? document.body;
  const source = target ? meantBy(target) : scope && largest(scope);
  if (!source) return undefined;
  const ordinal = Math.max(
    peersOf(source.shape).findIndex((peer) => peer.root === source.root),
    0,
  );
  const others = tablesIn(scope).filter((table) => table.source.root !== source.root).length;
  return { source, like: { shape: source.shape, ordinal }, others };
}

/** `earlier` is the source that this run read last in this document. */
export function chooseAgain(like: Likeness, earlier: Source | undefined): Choice | undefined {
  if (earlier?.root.isConnected && earlier.lines().length) return { source: earlier, like, others: 0 };
  const source = document.body && (peersOf(like.shape)[like.ordinal] ?? loneCard(like.shape, document.body));
  return source ? { source, like, others: 0 } : undefined;
}
