// The first half of every action: locate, check, bring into view and hit-test.
import type { Aiming, Point, Sighting, Through } from "../../protocol.generated";
import { Failure } from "../../rpc";
import { groupOf } from "../dom/groups";
import { nameOf } from "../dom/names";
import { withRefs } from "../dom/refs";
import { roleOf } from "../dom/roles";
import { contextOf } from "../dom/rows";
import { isOmitted, isSensitive } from "../dom/sensitive";
import { closest, contains, focusedElement } from "../dom/tree";
import { frameElement, frameKey } from "../frames";
import type { Visit } from "../visit";
import { begin } from "./attempt";
import { findOption, findSearchBox, isChosen } from "./choose";
import {
  checkedState,
  controlAt,
  fieldBehind,
  isDisabled,
  isFileInput,
  isFrame,
  isMixed,
  isReadOnly,
  kindOf,
} from "./controls";
import { fieldJustLeft } from "./focus";
import { userIdleSeconds } from "./gate";
import { belongsTo, bringIntoView, checkShown, elementAt, frameSpace, obstacle, type Reach, reach } from "./reach";
import { refusal } from "./refusal";
import { isRevealing, watchEffects } from "./settle";
import { plainLink, questionAround, stakesOf } from "./stakes";
import { nextFrame, pause } from "./time";

const PATIENCE_MS = 400; // for a cover that is on its way out, or a control about to be enabled
const RETRY_MS = 40;
const PASSING = new Set(["covered", "hidden", "out_of_view", "disabled"]);

const UNSEEN: Sighting = {
  group: "",
  question: "",
  ...{ point: null, enter: null, user_idle: null, role: "", name: "", context: "", kind: "other", sensitive: false },
  ...{ checked: null, mixed: false, expanded: false, read_only: false, plain_link: false, presses: "", sends: null },
};

export async function aim(wish: Aiming, visit: Visit): Promise<Sighting> {
  const end = performance.now() + PATIENCE_MS;
  for (;;) {
    try {
      const target = withRefs(visit, (refs) => targetOf(wish, (ref) => refs.element(ref)));
      if (isFrame(target) && !(wish.ref && wish.purpose !== "write" && wish.purpose !== "keys")) {
        return { ...UNSEEN, enter: frameKey(target), point: wish.point && frameSpace(target).inward(wish.point) };
      }
      const moving = wish.purpose === "name" || document.hidden ? [] : movementsOf(target);
      if (!moving.length || performance.now() > end) return withRefs(visit, () => sight(target, wish));
      await Promise.race([Promise.allSettled(moving.map((each) => each.finished)), pause(PATIENCE_MS)]);
    } catch (error) {
      if (!(error instanceof Failure && PASSING.has(error.code)) || performance.now() > end) throw error;
      await pause(RETRY_MS);
      visit.signal.throwIfAborted();
    }
  }
}

function movementsOf(target: Element): Animation[] {
  return document.getAnimations().filter((each) => {
    const moved = (each.effect as KeyframeEffect | null)?.target;
    return moved && contains(moved, target) && isRevealing(each);
  });
}

function targetOf({ ref, point, purpose, option, page, search }: Aiming, byRef: (ref: string) => Element): Element {
  if (page) return document.body ?? document.documentElement;
  if (search) return findSearchBox();
  if (typeof option === "string") return findOption(option);
  const found = ref ? byRef(ref) : point ? elementAt(point) : (fieldJustLeft() ?? focusedElement() ?? document.body);
  if (!found) throw refusal("out_of_view", `That point is outside the view, which is ${innerWidth}×${innerHeight}.`);
  if (isOmitted(found)) throw refusal("not_allowed", "That part of the page is kept from the assistant.");
  return purpose === "write" && (ref || point) ? fieldBehind(found) : found;
}

function sight(target: Element, wish: Aiming): Sighting {
  const { purpose } = wish;
  const byKey = purpose === "keys" || purpose === "write" || purpose === "name";
  const reached = purpose === "name" ? undefined : approach(target, wish);
  const hit = byKey ? target : (reached?.hit ?? target);
  if (purpose !== "name") {
    if (reached && isFrame(reached.hit) && purpose !== "hover") {
      throw refusal("bad_target", "That is a frame. Take a snapshot with it as `root`, and use a ref from inside it.");
    }
    // The stakes were judged for this control, so no other one inside the target will do.
    const control = controlAt(hit);
    const accepts = (now: Element) => belongsTo(target, now) && (byKey || controlAt(now) === control);
    begin({ target, ref: wish.ref, point: reached?.point, accepts });
    watchEffects(target);
  }
  const named = wish.point ? (controlAt(target) ?? target) : target;
  const toggle = purpose === "click" && kindOf(target) === "other" ? fieldBehind(target) : target;
  return {
    ...UNSEEN,
    point: reached?.point ?? null,
    user_idle: userIdleSeconds(),
    role: roleOf(named),
    name: named === document.body ? "" : nameOf(named),
    context: contextOf(named),
    group: groupOf(named),
    question: questionAround(hit),
    kind: kindOf(target),
    sensitive: isSensitive(target),
    checked: typeof wish.option === "string" ? isChosen(target) : checkedState(toggle),
    mixed: isMixed(toggle),
    expanded: target.ariaExpanded === "true",
    read_only: isReadOnly(target),
    plain_link: !!plainLink(hit),
    ...(/view|hold|hover/.test(purpose) || hit === document.body ? {} : stakesOf(hit, byKey)),
  };
}

function approach(target: Element, { purpose, ref, point, option }: Aiming): Reach | undefined {
  if (purpose === "hold") return undefined;
  if (purpose === "view") {
    checkShown(target);
    bringIntoView(target);
    return undefined;
  }
  if (purpose !== "hover" && isDisabled(target)) {
    throw refusal("disabled", "It is disabled. Do first what the page asks for, or leave it.");
  }
  if (closest(target, "[inert]")) throw obstacle(target, middleOf(target));
  if (point) return { point, hit: elementAt(point) ?? target };
  if (!ref && typeof option !== "string") return undefined;
  if (purpose === "upload" && isFileInput(target) && !document.querySelector("dialog:modal")) return undefined;
  return reach(target);
}

function middleOf(element: Element): Point {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

/** Checks that a point in a frame can be reached from this document, and gives it in this one's coordinates. */
export async function through({ key, point }: Through, visit: Visit): Promise<Sighting> {
  const frame = frameElement(key) as HTMLElement | undefined;
  if (!frame?.isConnected) throw refusal("stale_ref", "Its frame is gone. Take a snapshot and use a ref from it.");
  checkShown(frame);
  const outer = () => frameSpace(frame).outward(point);
  if (elementAt(outer()) !== frame) {
    bringIntoView(frame);
    if (elementAt(outer()) !== frame) scrollBy({ top: outer().y - innerHeight / 2, behavior: "instant" });
    // The browser routes input to frames by what it last drew.
    await nextFrame().then(nextFrame);
  }
  return withRefs(visit, () => {
    if (elementAt(outer()) !== frame) throw obstacle(frame, outer());
    begin({ target: frame, ref: "", point: outer(), accepts: () => false });
    watchEffects(frame);
    return { ...UNSEEN, point: outer(), user_idle: userIdleSeconds(), role: "frame", name: nameOf(frame) };
  });
}
