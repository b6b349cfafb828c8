// Tells the host what goes on in the tabs that its runs are using. Other tabs cost nothing.
import type { Navigation } from "../protocol.generated";
import { detach } from "./debugger";
import { closeLines } from "./frames";
import { host, onHostState } from "./host";

interface Listenable<L, A extends unknown[]> {
  addListener(listener: L, ...rest: A): void;
  removeListener(listener: L): void;
}
interface NavigationDetails {
  tabId: number;
  frameId: number;
  url: string;
  documentId?: string;
  documentLifecycle?: string;
  error?: string;
}

/** For each watched tab, what removes its listeners. */
const watched = new Map<number, (() => void)[]>();

export function isWatched(tab: number | undefined): boolean {
  return tab !== undefined && watched.has(tab);
}

export function watch(tab: number): void {
  if (watched.has(tab)) return;
  watched.set(tab, []);
  watchNavigation(tab);
  watchRequests(tab);
}

export async function unwatch(tab: number): Promise<void> {
  for (const stop of watched.get(tab) ?? []) stop();
  watched.delete(tab);
  closeLines(tab);
  await detach(tab);
}

/** Listens for as long as the tab is watched. */
export function listen<L, A extends unknown[]>(tab: number, event: Listenable<L, A>, listener: L, ...rest: A): void {
  event.addListener(listener, ...rest);
  watched.get(tab)?.push(() => event.removeListener(listener));
}

function watchNavigation(tab: number): void {
  const events = chrome.webNavigation;
  const loading = new Map<number, string | undefined>();
  const report = (phase: Navigation["phase"]) => (details: NavigationDetails) => {
    const { tabId, frameId: frame, url, documentId, documentLifecycle, error } = details;
    if (tabId !== tab || documentLifecycle === "prerender") return;
    if (phase === "committed") {
      closeLines(tab, frame);
      loading.set(frame, documentId);
    }
    // The same event tells of a navigation that failed and of a document whose loading was cut short.
    const cutShort = phase === "failed" && documentId !== undefined && loading.get(frame) === documentId;
    if (cutShort || phase === "loaded") loading.delete(frame);
    host.notify("tabs.navigated", { tab, frame, url, error, phase: cutShort ? "loaded" : phase });
  };
  listen(tab, events.onBeforeNavigate, report("started"));
  listen(tab, events.onCommitted, report("committed"));
  listen(tab, events.onDOMContentLoaded, report("parsed"));
  listen(tab, events.onCompleted, report("loaded"));
  listen(tab, events.onErrorOccurred, report("failed"));
  listen(tab, events.onHistoryStateUpdated, report("moved"));
  listen(tab, events.onReferenceFragmentUpdated, report("moved"));
}

function watchRequests(tab: number): void {
  const filter = { urls: ["http://*/*", "https://*/*"], tabId: tab };
  const report = (done: boolean) => (details: chrome.webRequest.OnBeforeRequestDetails) => {
    const { requestId: id, frameId: frame, type: kind, method } = details;
    const { origin, pathname } = new URL(details.url);
    host.notify("tabs.requested", { tab, frame, id, done, kind, method, url: origin + pathname });
    return undefined;
  };
  listen(tab, chrome.webRequest.onBeforeRequest, report(false), filter);
  listen(tab, chrome.webRequest.onCompleted, report(true), filter);
  listen(tab, chrome.webRequest.onErrorOccurred, report(true), filter);
}

chrome.tabs.onRemoved.addListener((tab) => {
  if (!watched.has(tab)) return;
  host.notify("tabs.changed", { tab, change: "closed" });
  void unwatch(tab);
});

onHostState(({ state }) => {
  if (state !== "ready") for (const tab of [...watched.keys()]) void unwatch(tab);
});
