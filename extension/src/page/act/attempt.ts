// The action under way in this document. A tab has one owner, so there is at most one.
import type { Point, Reading } from "../../protocol.generated";
import { onRelease } from "../visit";
import { refusal } from "./refusal";

export interface Attempt {
  target: Element;
  ref: string;
  /** Where the pointer will come, and whether what it finds there is right. */
  point?: Point;
  accepts(hit: Element): boolean;
  pointer: "landed" | "stopped" | "absent";
  /** The debugger's input is due, so it is not the user's. */
  pointerDue: boolean;
  keysDue: string[];
  chooser: boolean;
  /** Takes the file input that the page would open a chooser for. */
  onChooser?(input: HTMLInputElement): void;
  /** The field for which the browser would not send the form. */
  invalid?: HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;
  /** Runs once, when the input is in. */
  finish?(): void;
  readBack?(): Reading;
  /** The target of the attempt before: where a drag ends, or the list that an option belongs to. */
  earlier?: Pick<Attempt, "target" | "point">;
}

export let attempt: Attempt | undefined;

export function begin(parts: Pick<Attempt, "target" | "ref" | "point" | "accepts">): Attempt {
  const earlier = attempt && { target: attempt.target, point: attempt.point };
  attempt = { ...parts, pointer: "absent", pointerDue: !!parts.point, keysDue: [], chooser: false, earlier };
  return attempt;
}

export function current(): Attempt {
  if (attempt?.target.isConnected) return attempt;
  throw refusal("stale_ref", "It left the page just now. Take a snapshot and use a ref from it.");
}

onRelease(() => {
  attempt = undefined;
});
