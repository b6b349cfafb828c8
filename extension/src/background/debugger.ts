// The debugger, where the browser has one. It is attached to a tab only while a run uses it.
import { Failure } from "../rpc";
import { host } from "./host";
import { scrubber } from "./secrets";

type Params = Record<string, unknown>;
/** With no session id, the tab's top frame and the frames in its process. */
export type Session = { tabId: number; sessionId?: string };
type EventListener = (source: Session, params: never) => void;

const api: typeof chrome.debugger | undefined = chrome.debugger;
const attached = new Map<number, Promise<void>>();
const listeners = new Map<string, EventListener>();
const starters: ((tab: number) => Promise<unknown>)[] = [];

export function onDebuggerEvent(method: string, listener: EventListener): void {
  listeners.set(method, listener);
}

/** The starter's commands are part of attaching. */
export function onAttach(starter: (tab: number) => Promise<unknown>): void {
  starters.push(starter);
}

export function isAttached(tab: number): boolean {
  return attached.has(tab);
}

export function attachedTabs(): Iterable<number> {
  return attached.keys();
}

export async function command<T = Params>(session: Session, method: string, params: Params = {}): Promise<T> {
  try {
    return (await chrome.debugger.sendCommand(session, method, params)) as T;
  } catch (error) {
    if (!attached.has(session.tabId)) throw noDebugger();
    throw new Failure("debugger_refused", `The browser refused ${method}: ${(error as Error).message}`);
  }
}

export async function detach(tabId: number): Promise<void> {
  if (attached.delete(tabId)) await api?.detach({ tabId }).catch(() => {});
}

function noDebugger(): Failure {
  const cause = api
    ? "The debugger cannot be used in this tab, as when another extension has put a frame in the page."
    : "This browser gives extensions no debugger.";
  return new Failure("no_debugger", cause);
}

/** The debugger outlasts a worker that was stopped: its bar would stay up, and attaching again would fail. */
async function detachLeftovers(): Promise<void> {
  const tabs = (await api?.getTargets())?.filter((target) => target.attached && target.tabId !== undefined) ?? [];
  await Promise.allSettled(tabs.map(({ tabId }) => api?.detach({ tabId }))); // another's debugger is refused
}

const cleared = detachLeftovers().catch(() => {});

async function attach(tabId: number): Promise<void> {
  try {
    await cleared;
    await chrome.debugger.attach({ tabId }, "1.3");
    await Promise.all([
      command({ tabId }, "Page.enable"), // a dialog can be answered only if this came before it
      command({ tabId }, "Emulation.setFocusEmulationEnabled", { enabled: true }), // a hidden tab runs as if shown
      ...starters.map((start) => start(tabId)),
    ]);
  } catch {
    await detach(tabId);
    throw noDebugger();
  }
}

host.handle("debugger.attach", async ({ tab }) => {
  if (!api) throw noDebugger();
  if (!attached.has(tab)) attached.set(tab, attach(tab));
  await attached.get(tab);
  return {};
});

host.handle("debugger.send", async ({ tab, commands }) => ({
  results: await Promise.all(
    commands.map(async ([method, params]) => (await command({ tabId: tab }, method, params)) ?? {}),
  ),
}));

api?.onEvent.addListener(({ tabId, sessionId }, method, params) => {
  if (tabId !== undefined) listeners.get(method)?.({ tabId, sessionId }, params as never);
});

api?.onDetach.addListener(({ tabId }, reason) => {
  if (tabId === undefined || !attached.delete(tabId)) return;
  host.notify("tabs.changed", { tab: tabId, change: reason === "canceled_by_user" ? "cancelled" : "detached" });
});

onDebuggerEvent(
  "Page.javascriptDialogOpening",
  ({ tabId }, { type, message, defaultPrompt, url }: Record<"type" | "message" | "url" | "defaultPrompt", string>) =>
    host.notify("tabs.dialog", {
      tab: tabId,
      dialog: { kind: type, message: scrubber(tabId)(message), default: defaultPrompt, url },
    }),
);
onDebuggerEvent("Page.javascriptDialogClosed", ({ tabId }) => host.notify("tabs.dialog", { tab: tabId, dialog: null }));
onDebuggerEvent("Inspector.targetCrashed", ({ tabId, sessionId }) => {
  if (!sessionId) host.notify("tabs.changed", { tab: tabId, change: "crashed" });
});
