// Carries what has been pressed. An HTML drag is played here on both paths: a real one would start the system's own.
import type { Carried, Point } from "../../protocol.generated";
import { boxOf, overlaps } from "../dom/boxes";
import { closest, contains, lineage, parentOf } from "../dom/tree";
import { isVisible } from "../dom/visible";
import { attempt } from "./attempt";
import { placed } from "./mouse";
import { bringIntoView, elementAt } from "./reach";
import { refusal } from "./refusal";
import { effects } from "./settle";
import { nextFrame, pause } from "./time";

const ROUNDS = 3;
const ROUND_MS = 30; // libraries finish starting a drag in a timer, and throttle `dragover`

export function sendDrag(target: Element, type: string, point: Point, dataTransfer: DataTransfer): boolean {
  return target.dispatchEvent(new DragEvent(type, { ...placed(point), dataTransfer }));
}

export async function carry(): Promise<Carried> {
  const [from, destination] = [attempt?.point, attempt?.earlier];
  if (!attempt || !from || !destination?.point) throw refusal("stale_ref", "It left the page. Take a snapshot.");
  const source = attempt.target;
  const pressed = elementAt(from) ?? source;
  await nextFrame();
  const draggable =
    closest(pressed, (at) => at instanceof HTMLElement && at.draggable) ?? closest(source, "[draggable=true]");
  const before = layoutOf(source, destination.target);
  const data = new DataTransfer();
  const started = !!draggable && sendDrag(draggable, "dragstart", from, data);
  const to = dropPoint(destination.target, destination.point, source);
  attempt.readBack = () => {
    if (layoutOf(source, destination.target) !== before || drewBetween(from, to, source))
      return { verdict: "held", value: null };
    return { verdict: String(getSelection()).trim() ? "changed" : "undone", value: null };
  };
  if (draggable && started && (await dragTo(draggable, to, data))) {
    if (!closest(source, "li, [role=listitem], [role=option], tr"))
      attempt.readBack = () => ({ verdict: "held", value: null });
  }
  return { to, dropped: started };
}

/** Dragging over a calendar or a chart moves nothing, and leaves something new where the pointer went. */
function drewBetween(from: Point, to: Point, source: Element): boolean {
  const [left, right] = [Math.min(from.x, to.x) - 1, Math.max(from.x, to.x) + 1];
  const [top, bottom] = [Math.min(from.y, to.y) - 1, Math.max(from.y, to.y) + 1];
  return effects.added.some(
    (added) =>
      added.isConnected &&
      !contains(added, source) &&
      isVisible(added) &&
      overlaps(boxOf(added), { left, top, right, bottom }),
  );
}

/** Where both stand and what they hold, whatever the scrolling. A drag that changes none of it has done nothing. */
function layoutOf(source: Element, destination: Element): string {
  if (source instanceof HTMLCanvasElement) return String(performance.now()); // what it draws cannot be compared
  const place = (element: Element) => {
    const parent = parentOf(element);
    const [own, outer] = [element.getBoundingClientRect(), parent?.getBoundingClientRect()];
    const offset = [
      own.left - (outer?.left ?? 0) + (parent?.scrollLeft ?? 0),
      own.top - (outer?.top ?? 0) + (parent?.scrollTop ?? 0),
      own.width,
    ];
    const state = [element.ariaValueNow, (element as HTMLInputElement).value, element.childElementCount];
    return [element.isConnected, ...offset.map(Math.round), ...state, parent?.textContent?.slice(0, 2000)];
  };
  // What is pressed may be a handle or a label, deep inside the item that moves.
  const item = [...lineage(source)].findLast((at) => !contains(at, destination)) ?? source;
  return JSON.stringify([place(source), place(destination), place(item)]);
}

function dropPoint(destination: Element, aimed: Point, source: Element): Point {
  const there = elementAt(aimed);
  let point = aimed;
  if (!there || !contains(destination, there)) {
    bringIntoView(destination, "nearest");
    const { left, top, width, height } = destination.getBoundingClientRect();
    point = { x: left + width / 2, y: Math.min(Math.max(top + height / 2, 1), innerHeight - 1) };
  }
  // Lists reorder once the pointer is past an item's middle.
  const [own, other] = [source.getBoundingClientRect(), destination.getBoundingClientRect()];
  const middle = Math.hypot(other.left + other.width / 2 - point.x, other.top + other.height / 2 - point.y) < 1;
  if (!middle || source.localName !== destination.localName) return point;
  const past = (distance: number, size: number) => Math.sign(Math.round(distance)) * Math.min(size / 5, 12);
  return {
    x: point.x + past(other.left - own.left, other.width),
    y: point.y + past(other.top - own.top, other.height),
  };
}

/** Gives whether something took the drop. */
async function dragTo(source: Element, to: Point, data: DataTransfer): Promise<boolean> {
  let over: Element | null = null;
  let accepted = false;
  for (let round = 0; round < ROUNDS; round++) {
    await pause(ROUND_MS);
    sendDrag(source, "drag", to, data);
    const hit = elementAt(to) ?? document.body;
    if (hit !== over) {
      sendDrag(hit, "dragenter", to, data);
      if (over) sendDrag(over, "dragleave", to, data);
      over = hit;
    }
    accepted = !sendDrag(hit, "dragover", to, data);
  }
  await nextFrame();
  if (over) sendDrag(over, accepted ? "drop" : "dragleave", to, data);
  sendDrag(source, "dragend", to, data);
  return accepted;
}
