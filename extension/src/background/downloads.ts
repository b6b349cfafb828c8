// Tells the host of the downloads that its runs' tabs start. The browser does not say which tab a download is from.
import { onDebuggerEvent } from "./debugger";
import { host } from "./host";
import { listen, onWatch, ownerOf } from "./watch";

const MOST_RECENT = 500;
const RECENT_MS = 60_000;
const LATE_MS = 300; // Firefox holds back its word of a request for up to 250 ms
const STARTED = Date.now();

/** The addresses that watched tabs have lately asked for. */
const recent = new Map<string, { tab: number; at: number }>();
const sources = new Map<number, Promise<number | undefined>>();

function remember(url: string, tab: number): undefined {
  recent.delete(url);
  recent.set(url, { tab, at: Date.now() });
  if (recent.size > MOST_RECENT) recent.delete(recent.keys().next().value ?? "");
}

// A data: URL is the whole file, and the browser shortens it.
const keyOf = (url: string): string => url.slice(0, 1_000).replace(/#.*/, "");

async function sourceOf({ url, referrer }: chrome.downloads.DownloadItem): Promise<number | undefined> {
  const known = () => {
    const asked = recent.get(keyOf(url));
    return asked && Date.now() - asked.at < RECENT_MS && ownerOf(asked.tab) ? asked.tab : undefined;
  };
  if (!known() && /^https?:/.test(url)) await new Promise((resolve) => setTimeout(resolve, LATE_MS));
  if (known() || /^https?:/.test(url)) return known();
  // A file made in the page, with no debugger to announce it: it is a run's only if no other tab could have made it.
  const origin = URL.parse(url.startsWith("blob:") ? url : referrer)?.origin;
  const suspects = (await chrome.tabs.query({})).filter((tab) => URL.parse(tab.url ?? "")?.origin === origin);
  const owners = new Set(suspects.map(({ id = -1 }) => ownerOf(id)?.session));
  return known() ?? (owners.size === 1 && !owners.has(undefined) ? suspects[0]?.id : undefined);
}

async function report(item: chrome.downloads.DownloadItem): Promise<void> {
  const tab = await sources.get(item.id);
  if (tab === undefined || item.state !== "in_progress") sources.delete(item.id);
  if (tab === undefined) return;
  const state = ({ in_progress: "started", complete: "done", interrupted: "failed" } as const)[item.state];
  const url = item.url.startsWith("data:") ? "" : item.finalUrl || item.url;
  host.notify("tabs.download", { tab, id: item.id, state, url, path: item.filename, error: item.error ?? "" });
}

onWatch((tab) => {
  const types: `${chrome.webRequest.ResourceType}`[] = ["main_frame", "sub_frame", "other"];
  listen(tab, chrome.webRequest.onBeforeRequest, ({ url }) => remember(keyOf(url), tab), {
    urls: ["<all_urls>"],
    tabId: tab,
    types,
  });
});
onDebuggerEvent("Page.downloadWillBegin", ({ tabId }, { url }: { url: string }) => {
  remember(keyOf(url), tabId);
  host.notify("tabs.changed", { tab: tabId, change: "downloading" });
});

chrome.downloads.onCreated.addListener((item) => {
  // At its start the browser also announces the downloads of its history, which have ended.
  // Firefox may announce a small new one only once that has ended too.
  if (item.byExtensionId || (item.state !== "in_progress" && Date.parse(item.startTime) < STARTED)) return;
  sources.set(item.id, sourceOf(item));
  void report(item);
});

chrome.downloads.onChanged.addListener(async ({ id, state }) => {
  if (!state || !sources.has(id)) return;
  const [item] = await chrome.downloads.search({ id });
  if (item) await report(item);
});
