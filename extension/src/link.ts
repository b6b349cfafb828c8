// How the panel and the offscreen document reach the host: through a port to the service worker.
import { Failure, HostPeer, type Message } from "./rpc";

export type HostState =
  | { state: "connecting" | "ready" }
  | { state: "missing" | "crashed" | "host_too_old" | "client_too_old"; detail: string };

/** From the service worker. A document sends it bare messages, or `RETRY`. */
export type PortMessage = { host: HostState } | { message: Message };
export const RETRY = "retry";

const REOPEN_MS = 200;

/** Each "ready" is a new connection, on which the host remembers nothing of the last one. */
export function openLink(onState: (state: HostState) => void): { host: HostPeer; retry(): void } {
  let port: chrome.runtime.Port;
  let ready = false;
  const host = new HostPeer((message) => {
    if (!ready) throw new Failure("disconnected", "Tabhand's host is not connected.");
    port.postMessage(message);
  });
  const enter = (state: HostState): void => {
    host.disconnected();
    ready = state.state === "ready";
    onState(state);
  };
  const connect = (): void => {
    port = chrome.runtime.connect({ name: "link" });
    port.onMessage.addListener((got: PortMessage) => ("host" in got ? enter(got.host) : host.receive(got.message)));
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      enter({ state: "connecting" });
      setTimeout(connect, REOPEN_MS);
    });
  };
  connect();
  return { host, retry: () => port.postMessage(RETRY) };
}
