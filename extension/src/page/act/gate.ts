// Watches real input. The debugger's is stopped if it would reach anything but its target; the rest is the user's.
import { focusedElement } from "../dom/tree";
import { type Attempt, attempt } from "./attempt";
import { isFileInput, takesText } from "./controls";
import { elementAt } from "./reach";

const PRESS_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];
const SAME_POINT = 2;

let touchedAt: number | undefined;

export function userIdleSeconds(): number | null {
  return touchedAt === undefined ? null : (performance.now() - touchedAt) / 1000;
}

function stop(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function isOurs(event: MouseEvent, { point, pointerDue }: Attempt): boolean {
  return pointerDue && !!point && Math.hypot(event.clientX - point.x, event.clientY - point.y) <= SAME_POINT;
}

function onPress(event: MouseEvent): void {
  if (!event.isTrusted) return;
  if (!attempt?.point || !isOurs(event, attempt)) {
    if (event.type === "pointerdown") touchedAt = performance.now();
    return;
  }
  // The first press decides: what the page puts under the pointer in answer to it is the page's own doing.
  if (attempt.pointer === "absent") {
    const hit = elementAt(attempt.point);
    attempt.pointer = hit && attempt.accepts(hit) ? "landed" : "stopped";
  }
  if (attempt.pointer === "stopped") stop(event);
}

function onKey(event: KeyboardEvent): void {
  if (!event.isTrusted) return;
  const due = attempt?.keysDue.indexOf(event.key) ?? -1;
  if (!attempt || due < 0) {
    touchedAt = performance.now();
    return;
  }
  attempt.keysDue.splice(due, 1);
  if (hasStrayed(attempt, event.key)) stop(event);
}

/** The page may move the focus on to another field, but a key must not press a control that was never checked. */
export function hasStrayed({ target }: Attempt, key: string): boolean {
  const focused = focusedElement();
  if (focused === target || (key !== "Enter" && key !== " ")) return false;
  return key === "Enter" || !takesText(focused);
}

/** The system's file chooser would open in the user's face, and no tool can answer it. */
function onClick(event: MouseEvent): void {
  const [input] = event.composedPath();
  if (!attempt || !(attempt.pointerDue || attempt.onChooser) || !isFileInput(input)) return;
  if (touchedAt !== undefined && performance.now() - touchedAt < 1000) return;
  event.preventDefault();
  if (attempt.onChooser) attempt.onChooser(input);
  else attempt.chooser = true;
}

export function watchInput(): void {
  for (const type of PRESS_EVENTS) addEventListener(type, onPress as EventListener, true);
  addEventListener("keydown", onKey, true);
  addEventListener("click", onClick, true);
}
