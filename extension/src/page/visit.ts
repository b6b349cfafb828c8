// What a page module is given with each call from the host.
import type { ClientMethods } from "../protocol.generated";

export interface Visit {
  run: string;
  /** The user's selectors for what is sensitive on this site. */
  private: string[];
  /** Fires when the host no longer wants the answer. */
  signal: AbortSignal;
}

type PageMethod = Extract<keyof ClientMethods, `page.${string}`>;
export type PageHandlers = {
  [M in PageMethod]?: (
    params: ClientMethods[M]["params"],
    visit: Visit,
  ) => ClientMethods[M]["result"] | Promise<ClientMethods[M]["result"]>;
};

type ReleaseListener = (run: string, ended: boolean) => void;
const MOST_IDLE_RUNS = 8;
const listeners: ReleaseListener[] = [];
const idle = new Set<string>();

/** A run has let go of the tab. Unless it has ended, it is only idle and may come back. */
export function onRelease(listener: ReleaseListener): void {
  listeners.push(listener);
}

/** A run that ends while idle, or with its host, never says so. All but the latest few are taken to have ended. */
export function release(run: string, ended: boolean): void {
  for (const listener of listeners) listener(run, ended);
  idle.delete(run);
  if (!ended) idle.add(run);
  const [oldest] = idle;
  if (oldest && idle.size > MOST_IDLE_RUNS) release(oldest, true);
}
