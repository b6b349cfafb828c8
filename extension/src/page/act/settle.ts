// Waits for what an action set off in this document.
import { LOADING } from "../dom/loading";
import { lineage } from "../dom/tree";
import { onRelease } from "../visit";
import { isCursor } from "./cursor";
import { nextFrame, nextTask, pause } from "./time";

const MOST_MS = 1_000;
const LONGEST_ANIMATION_MS = 700;
const TICK_MS = 40;
const MOST_ADDED = 20;
const MOST_SIGN_NODES = 24;
const RESTLESS = 3; // a node that changes in this many rounds is a clock or a spinner
const REVEALS =
  /^(opacity|visibility|display|transform|translate|scale|(max)?(height|width)|top|left|right|bottom|grid)/i;
const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };

const observer = new MutationObserver(note);
let watching = new AbortController();
let rounds = new WeakMap<Node, number>();
let earlierAnimations = new Set<Animation>();
let roots: (Document | ShadowRoot)[] = [];
const touched = new Set<Node>();
const restyled = new Set<Node>();
/** Those that a script went on moving for longer than a short animation takes. */
const endless = new WeakSet<Node>();
const changed = new Set<Node>();
let wake = (): void => {};

let firstRound: Promise<void> | undefined;

export const effects = { changed: false, leaving: false, added: [] as Element[] };

function note(records: MutationRecord[]): void {
  for (const { target, addedNodes, attributeName, oldValue } of records) {
    if (isCursor(target) || isCursor(addedNodes[0]) || attributeName?.startsWith("data-tabhand")) continue;
    if (attributeName && oldValue === (target as Element).getAttribute(attributeName)) continue;
    touched.add(target);
    if (attributeName === "style" || attributeName === "transform") restyled.add(target);
    if (changed.size < MOST_ADDED) changed.add(addedNodes[0] ?? target);
    effects.changed = true;
    if (addedNodes[0] instanceof Element && effects.added.length < MOST_ADDED) effects.added.push(addedNodes[0]);
    wake();
  }
}

export function watchEffects(target: Element): void {
  stopWatching();
  Object.assign(effects, { changed: false, leaving: false, added: [] });
  roots = [...new Set([document, ...[...lineage(target)].map((at) => at.getRootNode() as Document | ShadowRoot)])];
  for (const root of roots) observer.observe(root, { ...EVERYTHING, attributeOldValue: true });
  earlierAnimations = new Set(animations());
  const options = { capture: true, signal: watching.signal };
  const happened = (): void => {
    effects.changed = true;
    wake();
  };
  for (const type of ["input", "toggle", "scroll", "hashchange"]) addEventListener(type, happened, options);
  // The frame that follows the input is often drawn before the host asks, so the wait for it starts with the input.
  const beginRound = (): void => {
    firstRound = nextFrame().then(stirred).then(nextTask);
  };
  for (const type of ["input", "click", "contextmenu", "keyup"]) addEventListener(type, beginRound, options);
  const leaves = (): void => {
    effects.leaving = true;
    happened();
  };
  addEventListener("beforeunload", leaves, options);
}

export function stopWatching(): void {
  observer.disconnect();
  watching.abort();
  watching = new AbortController();
  rounds = new WeakMap();
  touched.clear();
  restyled.clear();
  changed.clear();
  firstRound = undefined;
}

onRelease(stopWatching);

function animations(): Animation[] {
  return roots.flatMap((root) => root.getAnimations());
}

/** One that is short, and shows, hides or moves something to read. Ripples and changes of colour do not count. */
export function isRevealing(animation: Animation): boolean {
  const { effect } = animation;
  if (animation.playState !== "running" || !(effect instanceof KeyframeEffect) || effect.pseudoElement) return false;
  if (Number(effect.getComputedTiming().endTime) > LONGEST_ANIMATION_MS) return false;
  const properties = effect.getKeyframes().flatMap(Object.keys);
  return properties.some((name) => REVEALS.test(name)) && !!effect.target?.textContent?.trim();
}

/** Whether anything but clocks and spinners has changed since the last round. */
function stirred(): boolean {
  note(observer.takeRecords());
  let fresh = false;
  for (const node of touched) {
    rounds.set(node, (rounds.get(node) ?? 0) + 1);
    fresh ||= (rounds.get(node) ?? 0) < RESTLESS;
  }
  touched.clear();
  return fresh;
}

/** Whether a script is still fading or moving something to read. Its timer may be slower than the frames. */
async function isPlaying(since: number): Promise<boolean> {
  const isText = (node: Node) => !endless.has(node) && rounds.get(node) !== 1 && !!node.textContent?.trim();
  if (![...restyled].some(isText)) return false;
  restyled.clear();
  await pause(TICK_MS);
  const moving = [...restyled].filter(isText);
  if (performance.now() - since < LONGEST_ANIMATION_MS) return moving.length > 0;
  for (const node of moving) endless.add(node);
  return false;
}

/** Whether something small that the action changed says "Loading…": its request may not even have begun. */
function saysLoading(node: Node): boolean {
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  let says = false;
  for (let at: Node | null = node, count = 0; at; at = walker.nextNode()) {
    if (++count > MOST_SIGN_NODES) return false;
    says ||= at instanceof Text && LOADING.test(at.data.trim()) && !!at.parentElement?.checkVisibility();
  }
  return says;
}

export async function settle(patienceMs: number): Promise<void> {
  const began = performance.now();
  const end = began + MOST_MS;
  if (!firstRound) stirred();
  if (patienceMs && !effects.changed) {
    await Promise.race([new Promise<void>((resolve) => (wake = resolve)), pause(patienceMs)]);
    firstRound = undefined;
  }
  while (!effects.leaving && performance.now() < end) {
    await (firstRound ?? nextFrame());
    firstRound = undefined;
    if (stirred() || (!document.hidden && (await isPlaying(began)))) continue;
    if ([...changed].some(saysLoading)) {
      await pause(TICK_MS);
      continue;
    }
    const running = animations().filter((each) => !earlierAnimations.has(each) && isRevealing(each));
    if (!running.length || document.hidden) break;
    await Promise.race([Promise.allSettled(running.map((each) => each.finished)), pause(end - performance.now())]);
  }
  changed.clear();
}
