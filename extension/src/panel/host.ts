// The panel's line to the host.
import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { type HostState, openLink } from "../link";
import type { HostMethods } from "../protocol.generated";
import { showFailure } from "./toast";

export const hostState = signal<HostState>({ state: "connecting" });
export const { host, retry: retryHost } = openLink((state) => {
  hostState.value = state;
});

/** Runs for each new connection, on which the host remembers nothing of this panel. */
export function onConnected(start: () => Promise<unknown>): void {
  hostState.subscribe(({ state }) => {
    if (state === "ready") start().catch(showFailure);
  });
}

/** The answer to a read, asked again after a reconnection. The setter takes a newer answer, as a write returns. */
export function useHostQuery<M extends keyof HostMethods>(
  method: M,
  params: HostMethods[M]["params"],
): [HostMethods[M]["result"] | undefined, (answer: HostMethods[M]["result"]) => void] {
  const [answer, setAnswer] = useState<HostMethods[M]["result"]>();
  const ready = hostState.value.state === "ready";
  useEffect(() => {
    if (!ready) return;
    const request = new AbortController();
    host.call(method, params, request.signal).then(setAnswer, showFailure);
    return () => request.abort();
  }, [method, JSON.stringify(params), ready]);
  return [answer, setAnswer];
}
