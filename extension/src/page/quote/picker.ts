// Lets the user point at an element. The page gets none of the clicks.

const SWALLOWED = ["pointerdown", "pointerup", "mousedown", "mouseup", "dblclick", "auxclick", "submit"];
const OUTLINE =
  "all:initial;position:fixed;box-sizing:border-box;pointer-events:none;border:2px solid #0b7565;border-radius:4px;" +
  "background:#14b89a24;box-shadow:0 0 0 1px #fff";

/** A click or Enter picks, and Escape gives null. Tab moves among controls, and the arrows widen or narrow. */
export function pick(signal: AbortSignal): Promise<Element | null> {
  const done = new AbortController();
  const picked = Promise.withResolvers<Element | null>();
  const outline = Object.assign(document.createElement("div"), { popover: "manual" });
  outline.setAttribute("data-tabhand-omit", "");
  let trail: Element[] = []; // from the element under the pointer outwards to the one that is marked
  const mark = (now: Element[]): void => {
    trail = now;
    const box = trail.at(-1)?.getBoundingClientRect();
    const place = box ? `left:${box.x}px;top:${box.y}px;width:${box.width}px;height:${box.height}px` : "display:none";
    outline.style.cssText = `${OUTLINE};${place}`;
  };
  const on = (type: string, handle: (event: Event) => void): void =>
    addEventListener(type, (event) => event.isTrusted && handle(event), { capture: true, signal: done.signal });
  const markTarget = (event: Event) => mark([event.composedPath()[0] as Element]);

  for (const type of SWALLOWED) on(type, swallow);
  on("pointerover", markTarget);
  on("focusin", markTarget);
  on("pointerout", () => mark([]));
  on("scroll", () => mark(trail));
  on("click", (event) => {
    swallow(event);
    picked.resolve(trail.at(-1) ?? (event.composedPath()[0] as Element));
  });
  on("keydown", (event) => {
    const { key } = event as KeyboardEvent;
    const outer = trail.at(-1)?.parentElement;
    if (key === "Escape") picked.resolve(null);
    else if (key === "Enter") picked.resolve(trail.at(-1) ?? null);
    else if (key === "ArrowUp" && outer) mark([...trail, outer]);
    else if (key === "ArrowDown" && trail.length > 1) mark(trail.slice(0, -1));
    else return;
    swallow(event);
  });
  signal.addEventListener("abort", () => picked.resolve(null));
  mark([]);
  document.documentElement.append(outline);
  outline.showPopover();
  return picked.promise.finally(() => {
    done.abort();
    outline.remove();
  });
}

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** By position alone, since an id or a class could say something private. Inside a shadow root, its host's. */
export function selectorOf(element: Element): string {
  const root = element.getRootNode();
  if (root instanceof ShadowRoot) return selectorOf(root.host);
  const parent = element.parentElement;
  if (!parent || element === document.body) return element.localName;
  const tag = CSS.escape(element.localName);
  const alike = [...parent.children].filter((child) => child.localName === element.localName);
  return `${selectorOf(parent)} > ${tag}${alike.length > 1 ? `:nth-of-type(${alike.indexOf(element) + 1})` : ""}`;
}
