// Waits for text that a person could read. Private text never counts, or waiting would spell it out.
import type { Await, Awaited } from "../../protocol.generated";
import { withRefs } from "../dom/refs";
import { regionStartingAt, withoutSecrets } from "../dom/sensitive";
import { childrenOf, queryAll } from "../dom/tree";
import { isVisible } from "../dom/visible";
import { frameKey } from "../frames";
import type { Visit } from "../visit";
import { pause } from "./time";
import { tidy } from "./verdict";

const LEAST_REST_MS = 30;

function shownText(element: Element): string {
  if (regionStartingAt(element) || element.localName === "textarea") return " ";
  const { display, opacity, visibility } = getComputedStyle(element);
  if (opacity === "0" || (display !== "contents" && !element.checkVisibility())) return "";
  const folded = element instanceof HTMLDetailsElement && !element.open;
  let text = "";
  for (const child of childrenOf(element)) {
    if (child instanceof Element) text += shownText(child);
    else if (child instanceof Text && visibility === "visible" && !folded) text += child.data;
  }
  return /^(inline|contents)/.test(display) && element.localName !== "br" ? text : ` ${text} `;
}

export async function awaitText({ text, seconds }: Await, visit: Visit): Promise<Awaited> {
  const end = performance.now() + seconds * 1000;
  const wanted = tidy(text).toLowerCase();
  const holds = (shown: string) => tidy(shown).toLowerCase().includes(wanted);
  for (;;) {
    const began = performance.now();
    const found = withRefs(visit, () => {
      const shown = shownText(document.body ?? document.documentElement);
      return holds(shown) && holds(withoutSecrets(shown));
    });
    if (found) return { found, frames: [] };
    if (performance.now() >= end || visit.signal.aborted) break;
    await pause(Math.max(LEAST_REST_MS, 4 * (performance.now() - began)));
  }
  const frames = queryAll("iframe, frame").filter(isVisible) as HTMLIFrameElement[];
  return { found: false, frames: frames.map(frameKey) };
}
