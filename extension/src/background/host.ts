// Keeps the host connected, and relays the links of the panels and the offscreen document.
import { type HostState, type PortMessage, RETRY } from "../link";
import { PROTOCOL_VERSION } from "../protocol.generated";
import { Failure, HostPeer, type Message, refusal } from "../rpc";
import { browserName, launchId, profileId } from "./identity";
import { type NativePort, openNativePort } from "./native-port";

const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 20_000;
const STEADY_MS = 2_000; // a host that lasted this long was not failing at start
const DOCUMENT_ROLES: Record<string, string> = { "/panel.html": "panel", "/offscreen.html": "offscreen" };

interface Link {
  port: chrome.runtime.Port;
  role: string;
}

let native: NativePort | undefined;
let current: HostState = { state: "connecting" };
let retryMs = FIRST_RETRY_MS;
let retryTimer: ReturnType<typeof setTimeout> | undefined;
let lastLink = 0;
const links = new Map<number, Link>();
const watchers: ((state: HostState) => void)[] = [];

/** The service worker's own line to the host. */
export const host = new HostPeer((message) => relay({ link: 0, message }));

/** Any state but "ready" means that the host, and all that it asked for, is gone. */
export function onHostState(watcher: (state: HostState) => void): void {
  watchers.push(watcher);
}

export function keepHostConnected(): void {
  chrome.runtime.onConnect.addListener(admit);
  // With no port open the browser stops this worker, timers included; these events start it again.
  chrome.runtime.onStartup.addListener(connect);
  chrome.runtime.onMessage.addListener(() => void connect());
  chrome.alarms.onAlarm.addListener(connect);
  void chrome.alarms.create("reconnect", { periodInMinutes: 0.5 });
  void connect();
}

function relay(envelope: object): void {
  if (!native) throw new Failure("disconnected", "Tabhand's host is not connected.");
  native.send(envelope);
}

async function connect(): Promise<void> {
  if (native) return;
  clearTimeout(retryTimer);
  const began = Date.now();
  const end = (state: HostState): void => {
    if (native !== port) return;
    port.close();
    native = undefined;
    host.disconnected();
    if (current.state === "ready" && Date.now() - began > STEADY_MS) retryMs = FIRST_RETRY_MS;
    enter(retryMs === FIRST_RETRY_MS && current.state === "ready" ? { state: "connecting" } : state);
    retryTimer = setTimeout(connect, retryMs);
    retryMs = Math.min(retryMs * 2, LAST_RETRY_MS);
  };
  const port = openNativePort(deliver, (detail) => {
    // The browsers give no code: Chromium says "not found" or "forbidden", Firefox "No such native application".
    end({ state: /not found|forbidden|no such native/i.test(detail) ? "missing" : "crashed", detail });
  });
  native = port;
  try {
    const identity = { profile: await profileId(), launch: await launchId(), browser: browserName() };
    if (native !== port) return;
    await host.call("hello", { protocol: PROTOCOL_VERSION, ...identity });
    for (const [link, { role }] of links) relay({ link, open: role });
    enter({ state: "ready" });
  } catch (error) {
    const { code, message: detail } = error as Failure;
    end({ state: code === "host_too_old" || code === "client_too_old" ? code : "crashed", detail });
  }
}

function enter(state: HostState): void {
  current = state;
  for (const { port } of links.values()) tell(port, { host: state });
  for (const watcher of watchers) watcher(state);
}

function deliver({ link, message }: { link: number; message: Message }): void {
  if (link === 0) host.receive(message);
  else tell(links.get(link)?.port, { message });
}

function tell(port: chrome.runtime.Port | undefined, message: PortMessage): void {
  try {
    port?.postMessage(message);
  } catch {
    // The document has just closed, and its onDisconnect is on the way.
  }
}

function admit(port: chrome.runtime.Port): void {
  if (port.name !== "link") return;
  const role = roleOf(port.sender);
  if (!role) {
    port.disconnect();
    return;
  }
  const link = ++lastLink;
  const forward = (envelope: object): void => {
    if (current.state === "ready") relay({ link, ...envelope });
  };
  links.set(link, { port, role });
  port.onMessage.addListener((message: Message | typeof RETRY) => {
    if (message === RETRY) return void connect();
    try {
      forward({ message });
    } catch (error) {
      if (message.id) tell(port, { message: refusal(message.id, error) });
    }
  });
  port.onDisconnect.addListener(() => {
    links.delete(link);
    forward({ closed: true });
  });
  forward({ open: role });
  tell(port, { host: current });
  void connect();
}

/** Content scripts can open ports too, so the browser's own word on the sender decides. */
function roleOf(sender: chrome.runtime.MessageSender | undefined): string | undefined {
  if (!sender?.url?.startsWith(chrome.runtime.getURL("")) || sender.origin !== location.origin || sender.frameId)
    return;
  return DOCUMENT_ROLES[new URL(sender.url).pathname];
}
