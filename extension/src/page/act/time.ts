// A hidden tab draws no frames and slows its timers, so no wait relies on either alone.

const LONGEST_FRAME_MS = 100;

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
  if (document.hidden) await nextTask().then(nextTask);
  else await Promise.race([new Promise(requestAnimationFrame), pause(LONGEST_FRAME_MS)]);
}
