// A synthetic mouse, with the events of a real one in their order.
import type { MouseEvent as Gesture, Point } from "../../protocol.generated";
import { closest, contains, lineage } from "../dom/tree";
import { attempt } from "./attempt";
import { FOCUSABLE, moveFocus } from "./focus";
import { drawHover } from "./hover";
import { notePrompt } from "./prompts";
import { elementAt } from "./reach";
import { nextTask } from "./time";

const BUTTONS = { none: [0, 0], left: [0, 1], right: [2, 2] } as const;

let over: Element | null = null;
let pressed: Element | null = null;
let muted = false; // a cancelled `pointerdown` silences the mouse events until the release

export function placed({ x, y }: Point): MouseEventInit {
  const screen = { screenX: screenX + x, screenY: screenY + y };
  return { clientX: x, clientY: y, ...screen, view: window, bubbles: true, cancelable: true, composed: true };
}

function send(target: Element, type: string, gesture: Gesture, more: MouseEventInit = {}): boolean {
  const [button, held] = BUTTONS[gesture.button];
  const buttons = gesture.kind === "up" ? 0 : held;
  const init = { ...placed(gesture.point), button, buttons, detail: gesture.count, ...more };
  if (/^(mouse|dbl)/.test(type)) return target.dispatchEvent(new MouseEvent(type, init));
  const pointer = { pointerId: 1, pointerType: "mouse", isPrimary: true, pressure: buttons ? 0.5 : 0 };
  return target.dispatchEvent(new PointerEvent(type, { ...init, ...pointer }));
}

function cross(to: Element, gesture: Gesture): void {
  const from = over?.isConnected ? over : null;
  if (from === to) return;
  over = to;
  const [before, after] = [from ? [...lineage(from)] : [], [...lineage(to)]];
  const alone = { bubbles: false, cancelable: false, composed: false };
  for (const family of ["pointer", "mouse"]) {
    if (from) send(from, `${family}out`, gesture, { relatedTarget: to });
    for (const at of before)
      if (!after.includes(at)) send(at, `${family}leave`, gesture, { ...alone, relatedTarget: to });
    send(to, `${family}over`, gesture, { relatedTarget: from });
    for (const at of after.toReversed()) {
      if (!before.includes(at)) send(at, `${family}enter`, gesture, { ...alone, relatedTarget: from });
    }
  }
  drawHover(after);
}

function press(hit: Element, gesture: Gesture): void {
  pressed = hit;
  muted = !send(hit, "pointerdown", gesture);
  if (muted || send(hit, "mousedown", gesture)) {
    moveFocus(closest(hit, FOCUSABLE));
    // Browsers close these by themselves only for a real press.
    for (const open of document.querySelectorAll<HTMLElement>(':popover-open:not([popover="manual"])')) {
      if (!contains(open, hit) && !closest(hit, "[popovertarget], [commandfor]")) open.hidePopover();
    }
  }
  if (gesture.button === "right") send(hit, "contextmenu", gesture);
}

function release(hit: Element, gesture: Gesture): void {
  send(hit, "pointerup", gesture);
  if (!muted) send(hit, "mouseup", gesture);
  const shared = pressed?.isConnected && gesture.count ? closest(pressed, (at) => contains(at, hit)) : null;
  [pressed, muted] = [null, false];
  if (!shared) return;
  if (gesture.button === "right") send(shared, "auxclick", gesture);
  else if (send(shared, "click", gesture)) {
    const link = closest(shared, "a[href][target=_blank]:not([download])") as HTMLAnchorElement | null;
    if (link) notePrompt("popup", link.href);
  }
  if (gesture.count === 2) send(shared, "dblclick", gesture);
}

export async function mouse(gestures: Gesture[]): Promise<void> {
  for (const gesture of gestures) {
    const hit = elementAt(gesture.point) ?? document.documentElement;
    if (gesture.kind === "down" && attempt?.pointer === "absent") {
      attempt.pointer = attempt.accepts(hit) ? "landed" : "stopped";
      if (attempt.pointer === "stopped") return;
    }
    cross(hit, gesture);
    if (gesture.kind === "down") press(hit, gesture);
    else if (gesture.kind === "up") release(hit, gesture);
    else {
      send(hit, "pointermove", gesture, { button: -1 });
      if (!muted) send(hit, "mousemove", gesture);
    }
    if (gesture !== gestures.at(-1)) await nextTask();
  }
}
