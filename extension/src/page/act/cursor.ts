// Shows the user where each action landed. It holds no text, takes no input, and nothing waits for it.
import type { Point } from "../../protocol.generated";
import { onRelease } from "../visit";

const SIZE = 22;
const GLIDE_MS = 140;
const ARROW = "polygon(0 0, 100% 42%, 56% 56%, 42% 100%)";

let cursor: { host: HTMLElement; arrow: HTMLElement } | undefined;

export function isCursor(node: Node | undefined): boolean {
  return !!node && node === cursor?.host;
}

// Styles are set as properties, which no content security policy forbids.
function build(): { host: HTMLElement; arrow: HTMLElement } {
  const [host, arrow, rim, body] = ["tabhand-cursor", "div", "div", "div"].map((tag) =>
    document.createElement(tag),
  ) as [HTMLElement, HTMLElement, HTMLElement, HTMLElement];
  host.ariaHidden = "true";
  host.style.cssText = "all: initial !important; display: contents !important";
  arrow.popover = "manual"; // the top layer is above modal dialogs too
  arrow.style.cssText = `position: fixed; inset: 0 auto auto 0; width: ${SIZE}px; height: ${SIZE}px; margin: 0;
    padding: 0; border: 0; background: none; overflow: visible; pointer-events: none`;
  rim.style.cssText = `position: absolute; inset: 0; background: #fff; clip-path: ${ARROW}`;
  body.style.cssText = `position: absolute; inset: 3px 4px 4px 3px; background: #2f5fe0; clip-path: ${ARROW}`;
  arrow.append(rim, body);
  host.attachShadow({ mode: "closed" }).append(arrow);
  return { host, arrow };
}

export function showCursor({ x, y }: Point): void {
  if (!(document.documentElement instanceof HTMLElement)) return;
  cursor ??= build();
  const { host, arrow } = cursor;
  if (!host.isConnected) document.documentElement.append(host);
  else if (document.querySelector("dialog:modal, :popover-open")) arrow.hidePopover();
  const glides = arrow.matches(":popover-open") && !matchMedia("(prefers-reduced-motion: reduce)").matches;
  arrow.style.transition = glides ? `transform ${GLIDE_MS}ms ease-out` : "none";
  arrow.style.transform = `translate(${x}px, ${y}px)`;
  arrow.togglePopover(true);
}

/** Until the next action. */
export function hideCursor(): void {
  cursor?.host.remove();
}

onRelease(hideCursor);
