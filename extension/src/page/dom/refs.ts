// A run's refs in this document. The host hands out the numbers, so that none is ever used twice.

import { Failure } from "../../rpc";
import { onRelease, type Visit } from "../visit";
import { inOneReading } from "./memo";
import { nameOf } from "./names";
import { roleOf } from "./roles";
import { isSameRow, type Row, rowOf } from "./rows";
import { isOmitted, setPrivateSelectors } from "./sensitive";

const LEAST_SWEPT = 1_000;

interface Binding {
  ref: string;
  element: WeakRef<Element>;
  role: string;
  name: string;
  row: Row | undefined;
}

export class Refs {
  next = 0;
  /** Those of the latest outline, and of the change reports since. */
  shown = new Set<string>();
  private sweepAt = LEAST_SWEPT;
  private readonly byRef = new Map<string, Binding>();
  private readonly byElement = new WeakMap<Element, Binding>();

  /** The ref that the run already has for the element, if it still holds. */
  known(element: Element): string | undefined {
    const binding = this.byElement.get(element);
    return binding && !changeIn(binding, element) ? binding.ref : undefined;
  }

  /** Only for a request that came with numbers to use. */
  give(element: Element): string {
    const ref = this.known(element) ?? this.bind(element);
    this.shown.add(ref);
    return ref;
  }

  element(ref: string): Element {
    const binding = this.byRef.get(ref);
    const element = binding?.element.deref();
    if (!binding) throw stale(ref, "is from an earlier page");
    if (!element?.isConnected || isOmitted(element)) throw stale(ref, "is no longer on the page");
    const change = changeIn(binding, element);
    if (change) throw stale(ref, change);
    return element;
  }

  holding(refs: Iterable<string>): [string, Element][] {
    return [...refs].flatMap((ref): [string, Element][] => {
      const element = this.byRef.get(ref)?.element.deref();
      return element?.isConnected && this.known(element) === ref ? [[ref, element]] : [];
    });
  }

  private bind(element: Element): string {
    const ref = `e${this.next++}`;
    const binding = {
      ref,
      element: new WeakRef(element),
      role: roleOf(element),
      name: nameOf(element),
      row: rowOf(element),
    };
    if (this.byRef.size >= this.sweepAt) this.sweep();
    this.byRef.set(ref, binding);
    this.byElement.set(element, binding);
    return ref;
  }

  /** A page that draws itself anew leaves refs to elements that no longer exist. */
  private sweep(): void {
    for (const [ref, { element }] of this.byRef) if (!element.deref()) this.byRef.delete(ref);
    this.sweepAt = this.byRef.size * 1.25 + LEAST_SWEPT;
  }
}

function changeIn(binding: Binding, element: Element): string | undefined {
  const role = roleOf(element);
  // Some lists give a role to an item only while it has the focus.
  if (role && binding.role && role !== binding.role) return "has changed its role";
  if (nameOf(element) !== binding.name) return "has changed its name";
  return isSameRow(binding.row, rowOf(element)) ? undefined : "is now in another row, or its row has changed";
}

function stale(ref: string, why: string): Failure {
  return new Failure("stale_ref", `${ref} ${why}. Take a snapshot and use a ref from it.`);
}

const runs = new Map<string, Refs>();

onRelease((run, ended) => ended && runs.delete(run));

/** Runs a synchronous reading of the page with the run's refs and the user's private selectors in force. */
export function withRefs<T>(visit: Visit, read: (refs: Refs) => T): T {
  setPrivateSelectors(visit.private);
  const refs = runs.get(visit.run) ?? new Refs();
  runs.set(visit.run, refs);
  return inOneReading(() => read(refs));
}

/** The refs that the model saw last and that still hold, for marking in a capture. */
export function shownRefs(visit: Visit): [string, Element][] {
  return withRefs(visit, (refs) => refs.holding(refs.shown));
}
