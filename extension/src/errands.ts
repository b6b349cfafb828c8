// What passes between the service worker and a panel without the host.
import type { Passage } from "./quoting";

/** Left in session storage for a window's panel, which may be yet to open. Content scripts cannot write there. */
export type Errand = { show: string } | { quote: Passage };

export function errandKey(windowId: number): string {
  return `errand ${windowId}`;
}

/** A panel answers true if the user is looking at that session. With none named, any chat will do. */
export interface InSight {
  inSight: string;
}
