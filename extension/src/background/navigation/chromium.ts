import type { Hear } from "./events";

export function chromiumReader(tell: Hear): Hear {
  const underWay = new Map<number, number>(); // how many navigations each frame has begun and not ended
  return (phase, details) => {
    const { frameId: frame, documentLifecycle, processId } = details;
    if (documentLifecycle === "prerender") return;
    const begun = underWay.get(frame) ?? 0;
    if (phase === "started") underWay.set(frame, begun + 1);
    if (phase === "committed") underWay.delete(frame);
    if (phase === "failed") {
      // One event tells both of a navigation that failed, which has no process, and of a load that was cut short.
      const cutShort = processId === undefined ? !begun : processId !== -1;
      if (cutShort) return tell("loaded", { ...details, error: undefined });
      underWay.set(frame, Math.max(0, begun - 1));
      if (begun > 1) return; // a later navigation has taken its place
    }
    tell(phase, details);
  };
}
