// A hidden tab draws no frames and slows its timers, so no wait relies on either alone.
import { FRAME_DUE } from "./hook-line";

const LONGEST_FRAME_MS = 1_000; // a frame that is out of view, or waits for a style sheet, draws nothing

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
    await Promise.race([new Promise((drawn) => requestAnimationFrame(drawn)), pause(LONGEST_FRAME_MS)]);
  }
}
