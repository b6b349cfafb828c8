// The tabs of this panel's window.
import { computed, signal } from "@preact/signals";
import type { MessageTab } from "../../protocol.generated";

const BLANK = /^(about:(blank|newtab|home)|\w+:\/\/(newtab|new-tab-page)\/)$/;

export const windowId = chrome.windows.getCurrent().then(({ id }) => id as number);
/** None while the tab is blank. */
export const activeTab = signal<MessageTab>();
/** The tab whose chip the user removed. */
export const leftOutTab = signal<number>();
export const messageTab = computed(() => (activeTab.value?.id === leftOutTab.value ? undefined : activeTab.value));

export async function listTabs(): Promise<MessageTab[]> {
  const tabs = await chrome.tabs.query({ windowId: await windowId });
  return tabs.flatMap((tab) => describe(tab) ?? []);
}

export function siteOf(url: string): string {
  return URL.parse(url)?.host.replace(/^www\./, "") || url;
}

function describe({ id, url, title }: chrome.tabs.Tab): MessageTab | undefined {
  if (id === undefined || !url || BLANK.test(url) || url.startsWith(chrome.runtime.getURL(""))) return;
  return { id, url, title: title || siteOf(url) };
}

async function refresh(): Promise<void> {
  await recalled;
  const [tab] = await chrome.tabs.query({ active: true, windowId: await windowId });
  const now = tab && describe(tab);
  if (JSON.stringify(now) !== JSON.stringify(activeTab.peek())) activeTab.value = now;
}

/** A draft outlasts its panel, and must not come back with a page that the user took off it. */
async function recallLeftOutTab(): Promise<void> {
  const key = `leftOutTab ${await windowId}`;
  const [stored, tabs] = await Promise.all([chrome.storage.session.get(key), listTabs()]);
  const removed = stored[key] as MessageTab | undefined;
  leftOutTab.value = tabs.find(({ id, url }) => id === removed?.id && url === removed.url)?.id;
  leftOutTab.subscribe((id) => {
    if (id === undefined) void chrome.storage.session.remove(key);
    else if (id === activeTab.peek()?.id) void chrome.storage.session.set({ [key]: activeTab.peek() });
  });
}

const recalled = recallLeftOutTab();
chrome.tabs.onActivated.addListener(refresh);
chrome.tabs.onUpdated.addListener((_id, change, tab) => {
  if (tab.active && (change.url || change.title || change.status)) void refresh();
});
void refresh();

/** For forms that ask for a site. Empty unless the active tab is on the web. */
export function activeOrigin(): string {
  const url = activeTab.peek()?.url ?? "";
  return /^https?:/.test(url) ? new URL(url).origin : "";
}
