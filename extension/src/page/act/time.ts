// A hidden tab draws no frames and slows its timers, so no wait relies on either alone.
import { FRAME_DUE } from "./hook-line";

const LONGEST_FRAME_MS = 100;
const FRAME_MS = 17;

// A background tab that counts as visible still gets few frames. Until the one asked for comes, no other will.
let frameOverdue = false;

export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve();
    port2.postMessage(null);
  });
}

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Ends after the frame callbacks that the page has asked for so far. */
export async function nextFrame(): Promise<void> {
  if (document.hidden) {
    await nextTask();
    dispatchEvent(new Event(FRAME_DUE));
    await nextTask();
  } else {
    const frame = new Promise((drawn) => requestAnimationFrame(drawn)).then(() => {
      frameOverdue = false;
      return true;
    });
    frameOverdue = !(await Promise.race([frame, pause(frameOverdue ? FRAME_MS : LONGEST_FRAME_MS)]));
  }
}
