// Tells the host what goes on in the tabs that its runs are using. Other tabs cost nothing.
import type { Owner } from "../protocol.generated";
import { detach } from "./debugger";
import { IN_FIREFOX } from "./firefox";
import { closeLines, errorPages } from "./frames";
import { host, onHostState } from "./host";
import { chromiumReader } from "./navigation/chromium";
import type { Details, Phase } from "./navigation/events";
import { firefoxReader } from "./navigation/firefox";

interface Listenable<L, A extends unknown[]> {
  addListener(listener: L, ...rest: A): void;
  removeListener(listener: L): void;
}

const navigationReader = IN_FIREFOX ? firefoxReader : chromiumReader;
const watched = new Map<number, { owner: Owner; stops: (() => void)[] }>();
const starters = [watchNavigation, watchRequests];

export function ownerOf(tab: number): Owner | undefined {
  return watched.get(tab)?.owner;
}

/** The starter runs for each tab that a run takes up, and may `listen` and `onUnwatch` there. */
export function onWatch(starter: (tab: number) => void): void {
  starters.push(starter);
}

export function onUnwatch(tab: number, stop: () => void): void {
  watched.get(tab)?.stops.push(stop);
}

export function watch(tab: number, owner: Owner): void {
  if (watched.has(tab)) return;
  watched.set(tab, { owner, stops: [] });
  for (const start of starters) start(tab);
}

export async function unwatch(tab: number): Promise<void> {
  for (const stop of watched.get(tab)?.stops ?? []) stop();
  watched.delete(tab);
  errorPages.delete(tab);
  closeLines(tab);
  await detach(tab);
}

/** Listens for as long as the tab is watched. */
export function listen<L, A extends unknown[]>(tab: number, event: Listenable<L, A>, listener: L, ...rest: A): void {
  event.addListener(listener, ...rest);
  onUnwatch(tab, () => event.removeListener(listener));
}

function watchNavigation(tab: number): void {
  const events = chrome.webNavigation;
  const hear = navigationReader((phase, { frameId: frame, url, error, transitionType }) => {
    if (phase === "committed") closeLines(tab, frame);
    const by_link = transitionType === "link" || transitionType === "form_submit";
    host.notify("tabs.navigated", { tab, frame, url, by_link, phase, error });
  });
  const report = (phase: Phase) => (details: Details) => {
    if (details.tabId === tab) hear(phase, details);
  };
  // Listeners reach the browser one by one. Ends go first, or a beginning might be heard and its end missed.
  listen(tab, events.onErrorOccurred, report("failed"));
  listen(tab, events.onCompleted, report("loaded"));
  listen(tab, events.onDOMContentLoaded, report("parsed"));
  listen(tab, events.onCommitted, report("committed"));
  listen(tab, events.onBeforeNavigate, report("started"));
  listen(tab, events.onHistoryStateUpdated, report("moved"));
  listen(tab, events.onReferenceFragmentUpdated, report("moved"));
}

function watchRequests(tab: number): void {
  const filter = { urls: ["http://*/*", "https://*/*"], tabId: tab };
  type Told = chrome.webRequest.OnBeforeRequestDetails & { statusCode?: number; error?: string };
  const report = (done: boolean) => (details: Told) => {
    const { requestId: id, frameId: frame, type: kind, method, statusCode: status, error } = details;
    const { origin, pathname } = new URL(details.url);
    host.notify("tabs.requested", { tab, frame, id, done, kind, method, status, error, url: origin + pathname });
    return undefined;
  };
  listen(tab, chrome.webRequest.onCompleted, report(true), filter);
  listen(tab, chrome.webRequest.onErrorOccurred, report(true), filter);
  listen(tab, chrome.webRequest.onBeforeRequest, report(false), filter);
}

chrome.tabs.onReplaced.addListener((by, tab) => {
  host.notify("tabs.replaced", { tab, by });
  void unwatch(tab);
});

chrome.tabs.onRemoved.addListener((tab) => {
  if (!watched.has(tab)) return;
  host.notify("tabs.changed", { tab, change: "closed" });
  void unwatch(tab);
});

onHostState(({ state }) => {
  if (state !== "ready") for (const tab of [...watched.keys()]) void unwatch(tab);
});
