// Lists, opens, moves and closes tabs.
import type { TabInfo } from "../protocol.generated";
import { Failure } from "../rpc";
import { linesOf } from "./frames";
import { host } from "./host";
import { isWatched, unwatch, watch } from "./watch";

function describe(tab: chrome.tabs.Tab, active = false): TabInfo {
  const url = tab.url || tab.pendingUrl || "";
  return { tab: tab.id ?? -1, url, title: tab.title ?? "", active, loading: tab.status === "loading" };
}

function find(tab: number): Promise<chrome.tabs.Tab> {
  return chrome.tabs.get(tab).catch(() => {
    throw new Failure("tab_closed", "That tab was closed. List the tabs with app_tabs.");
  });
}

host.handle("tabs.list", async () => {
  const [all, [active]] = await Promise.all([
    chrome.tabs.query({}),
    chrome.tabs.query({ active: true, lastFocusedWindow: true }),
  ]);
  return { tabs: all.map((tab) => describe(tab, tab.id === active?.id)) };
});

host.handle("tabs.open", async () => describe(await chrome.tabs.create({ url: "about:blank", active: false })));

host.handle("tabs.watch", async ({ tab }) => {
  await find(tab);
  watch(tab);
  return describe(await find(tab));
});

host.handle("tabs.release", async ({ tab, run, ended }) => {
  for (const line of linesOf(tab)) line.tell({ release: run, ended });
  await unwatch(tab);
  return {};
});

host.handle("tabs.navigate", async ({ tab, url }) => {
  await chrome.tabs.update(tab, { url });
  return {};
});

chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId, url }) => {
  if (!isWatched(sourceTabId)) return;
  watch(tabId);
  host.notify("tabs.popup", { opener: sourceTabId, tab: { tab: tabId, url, title: "", active: false, loading: true } });
});
