// Escape closes the thing that opened last, and nothing else.
import { useLayoutEffect, useRef } from "preact/hooks";

const layers: { current: () => void }[] = [];

/** Whether the key belongs to an input method's composition. 229 marks the key that starts or ends one. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}

export function useEscape(close: () => void, open = true): void {
  const layer = useRef(close);
  layer.current = close;
  useLayoutEffect(() => {
    if (!open) return;
    layers.push(layer);
    return () => void layers.splice(layers.indexOf(layer), 1);
  }, [open]);
}

addEventListener("keydown", (event) => {
  const innermost = layers.at(-1);
  if (event.key !== "Escape" || event.defaultPrevented || isComposing(event) || !innermost) return;
  event.preventDefault(); // or the browser would close a dialog as well
  innermost.current();
});
