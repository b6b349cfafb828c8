// Keeps a run's tabs out of the user's way: in a group of their own, and never in front.
import type { Owner } from "../protocol.generated";
import { host } from "./host";
import { onWatch, ownerOf, watch } from "./watch";

const LONGEST_TITLE = 40;

/** By session, so that a chat's runs share one. Joins take turns, or two at once would make two groups. */
const groups = new Map<string, Promise<number | undefined>>();
/** The last two tabs in front, for each window, and the last two windows with the focus. */
const fronts = new Map<number, number[]>();
let focused: number[] = [];

export async function joinGroup(tab: number, { session, title }: Owner): Promise<void> {
  const join = async (groupId?: number): Promise<number> => {
    if (groupId !== undefined) return chrome.tabs.group({ tabIds: tab, groupId }).catch(() => join());
    const { windowId } = await chrome.tabs.get(tab);
    const made = await chrome.tabs.group({ tabIds: tab, createProperties: { windowId } });
    await chrome.tabGroups.update(made, { title: [...title].slice(0, LONGEST_TITLE).join(""), color: "cyan" });
    return made;
  };
  // Some browsers have no groups, and a popup window's tab can join none.
  const joined = Promise.resolve(groups.get(session)).then((known) => join(known).catch(() => known));
  groups.set(session, joined);
  await joined;
}

function pushed(history: number[] | undefined, latest: number): number[] {
  return history?.at(-1) === latest ? history : [...(history ?? []).slice(-1), latest];
}

/** The browser brings a popup to the front, even when its opener is hidden. */
async function sendBack(popup: chrome.tabs.Tab, opener: chrome.tabs.Tab): Promise<void> {
  const front = fronts.get(opener.windowId)?.findLast((tab) => tab !== popup.id);
  const window = focused.findLast((id) => id !== popup.windowId || id === opener.windowId);
  // The user is looking at the opener, and may well have clicked there themselves.
  if (front === opener.id && (window ?? opener.windowId) === opener.windowId) return;
  if (popup.active && popup.windowId === opener.windowId && front) await chrome.tabs.update(front, { active: true });
  if (popup.windowId !== opener.windowId && window) await chrome.windows.update(window, { focused: true });
}

chrome.webNavigation.onCreatedNavigationTarget.addListener(async ({ sourceTabId, tabId, url }) => {
  const owner = ownerOf(sourceTabId);
  if (!owner) return;
  watch(tabId, owner);
  host.notify("tabs.popup", { opener: sourceTabId, tab: { tab: tabId, url, title: "" } });
  try {
    const [popup, opener] = await Promise.all([chrome.tabs.get(tabId), chrome.tabs.get(sourceTabId)]);
    await sendBack(popup, opener);
    if (popup.windowId === opener.windowId) await joinGroup(tabId, owner);
  } catch {
    // It has closed already, as one that only starts a download does.
  }
});

chrome.tabs.onActivated.addListener(({ tabId, windowId }) => fronts.set(windowId, pushed(fronts.get(windowId), tabId)));
chrome.windows.onRemoved.addListener((id) => fronts.delete(id));
chrome.windows.onFocusChanged.addListener((id) => {
  if (id !== chrome.windows.WINDOW_ID_NONE) focused = pushed(focused, id);
});

onWatch(async () => {
  for (const { id, windowId } of await chrome.tabs.query({ active: true })) {
    if (id && !fronts.has(windowId)) fronts.set(windowId, [id]);
  }
  const last = await chrome.windows.getLastFocused().catch(() => undefined);
  if (last?.id && !focused.length) focused = [last.id];
});
