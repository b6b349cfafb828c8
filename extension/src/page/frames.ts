// Tells which frame an iframe element holds, by facts that a page cannot forge.

type FrameElement = Element & { contentWindow: Window | null };

const keys = new WeakMap<Element, number>();
const elements: WeakRef<FrameElement>[] = [];
const ANNOUNCEMENT_MS = 500;

/** A number by which the host can ask for the element's document. */
export function frameKey(element: FrameElement): number {
  const key = keys.get(element) ?? elements.push(new WeakRef(element));
  keys.set(element, key);
  return key;
}

export function frameElement(key: number): FrameElement | undefined {
  return elements[key - 1]?.deref();
}

/** Parent and child each work this out, and agree. Frames inside shadow trees are not listed, and have no place. */
function placeAmong(parent: Window, child: Window | null | undefined): string {
  for (let index = 0; index < parent.length; index++) if (parent[index] === child) return `${index}/${parent.length}`;
  return "";
}

let announcement: Promise<{ token: string; origin: string } | undefined> | undefined;

/** The service worker's questions. */
export const frameQuestions = {
  ownPlace: () => placeAmong(window.parent, window),

  childPlace(key: number): { place: string } | { frame: number } {
    const element = frameElement(key);
    const { getFrameId } = chrome.runtime as { getFrameId?(element: Element): number }; // Firefox only
    if (!element?.contentWindow) return { frame: -1 };
    return getFrameId ? { frame: getFrameId(element) } : { place: placeAmong(window, element.contentWindow) };
  },

  childSource: (key: number) => (frameElement(key) as HTMLIFrameElement | undefined)?.src,

  /** For a frame with no place: each candidate posts a token, and the browser says which window it came from. */
  expectAnnouncement({ key, prefix }: { key: number; prefix: string }): void {
    announcement = new Promise((resolve) => {
      const signal = AbortSignal.timeout(ANNOUNCEMENT_MS);
      const hear = (event: MessageEvent): void => {
        if (!event.isTrusted || typeof event.data !== "string" || !event.data.startsWith(prefix)) return;
        event.stopImmediatePropagation();
        if (event.source === frameElement(key)?.contentWindow) resolve({ token: event.data, origin: event.origin });
      };
      addEventListener("message", hear, { capture: true, signal });
      signal.addEventListener("abort", () => resolve(undefined));
    });
  },

  announce(token: string): string {
    window.parent.postMessage(token, "*");
    return self.origin;
  },

  heardAnnouncement: () => announcement,
};
