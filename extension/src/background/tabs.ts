// Lists, opens, moves and closes tabs.
import type { TabInfo } from "../protocol.generated";
import { Failure } from "../rpc";
import { joinGroup } from "./background-tabs";
import { IN_FIREFOX } from "./firefox";
import { linesOf } from "./frames";
import { host } from "./host";
import { scrubber } from "./secrets";
import { onUnwatch, unwatch, watch } from "./watch";

const USUAL_VIEW = { width: 1_280, height: 800 };
const RESIZE_MS = 2_000;

function describe(tab: chrome.tabs.Tab, active = false): TabInfo {
  const { id = -1, url, pendingUrl, title = "", status, frozen = false } = tab;
  return { tab: id, url: url || pendingUrl || "", title, active, loading: status === "loading", frozen, size: null };
}

function find(tab: number): Promise<chrome.tabs.Tab> {
  return chrome.tabs.get(tab).catch(() => {
    throw new Failure("tab_closed", "That tab was closed. List the tabs with app_tabs.");
  });
}

/** Resolves once the browser has begun to load the page again. */
function wake(tabId: number): Promise<void> {
  return new Promise((resolve, reject) => {
    const hear = (details: { tabId: number }): void => {
      if (details.tabId === tabId) resolve();
    };
    chrome.webNavigation.onBeforeNavigate.addListener(hear);
    onUnwatch(tabId, () => {
      chrome.webNavigation.onBeforeNavigate.removeListener(hear);
      resolve();
    });
    chrome.tabs.reload(tabId).catch(reject);
  });
}

function keepLoaded(tab: number): void {
  const allowDiscarding = (autoDiscardable: boolean) => chrome.tabs.update(tab, { autoDiscardable }).catch(() => {});
  void allowDiscarding(false);
  onUnwatch(tab, () => allowDiscarding(true));
}

/** The browser's own buttons skip each page that no person has touched, so they are only for closed pages. */
async function traverse(tabId: number, way: "back" | "forward"): Promise<void> {
  const func = (step: number) => history.go(step);
  await chrome.scripting
    .executeScript({ target: { tabId }, func, args: [way === "back" ? -1 : 1], injectImmediately: true })
    .catch(() => (way === "back" ? chrome.tabs.goBack(tabId) : chrome.tabs.goForward(tabId)))
    .catch(() => {}); // the host sees that nothing moved
}

host.handle("tabs.list", async () => {
  const [all, [active]] = await Promise.all([
    chrome.tabs.query({}),
    chrome.tabs.query({ active: true, lastFocusedWindow: true }),
  ]);
  return { tabs: all.map((tab) => withoutSecrets(describe(tab, tab.id === active?.id))) };
});

function withoutSecrets(info: TabInfo): TabInfo {
  const scrub = scrubber(info.tab);
  return { ...info, title: scrub(info.title), url: info.url.replace(/(?<=\/\/[^/]*\/).*/, scrub) };
}

host.handle("tabs.open", async (owner) => {
  const blank = { url: "about:blank", active: false };
  // On macOS the browser goes on running with no window.
  const inNewWindow = async () => (await chrome.windows.create({ url: blank.url, focused: false }))?.tabs?.[0];
  const tab = await chrome.tabs.create(blank).catch(inNewWindow);
  if (!tab?.id) throw new Failure("no_tab", "The browser did not open a tab. Open a window and try again.");
  await joinGroup(tab.id, owner);
  return describe(tab);
});

host.handle("tabs.watch", async ({ tab, owner }) => {
  const { discarded, status, autoDiscardable } = await find(tab);
  watch(tab, owner);
  if (autoDiscardable) keepLoaded(tab);
  if (discarded || status === "unloaded") await wake(tab);
  const now = await find(tab);
  if (now.width !== 0) return describe(now);
  // A tab that was discarded or restored has no size until it is first shown.
  const [front] = await chrome.tabs.query({ active: true, windowId: now.windowId });
  return { ...describe(now), size: [front?.width || USUAL_VIEW.width, front?.height || USUAL_VIEW.height] };
});

host.handle("tabs.release", async ({ tab, run, ended }) => {
  for (const line of linesOf(tab)) line.tell({ release: run, ended });
  await unwatch(tab);
  return {};
});

host.handle("tabs.navigate", async ({ tab, action, url, origin }) => {
  await find(tab);
  if (action === "go") {
    const parsed = URL.parse(url);
    if ((parsed?.protocol === "file:" ? "file://" : parsed?.origin) !== origin) {
      throw new Failure("bad_url", "That is not a plain URL. Write it like https://example.com/page.");
    }
    await chrome.tabs.update(tab, { url }).catch((error: Error) => {
      throw new Failure("unreachable_page", `The browser refused to go there: ${error.message}`);
    });
  } else if (action === "reload") {
    await chrome.tabs.reload(tab);
  } else {
    await traverse(tab, action);
  }
  return {};
});

host.handle("tabs.close", async ({ tab }) => {
  await find(tab);
  await chrome.tabs.remove(tab);
  return {};
});

host.handle("tabs.resize", async ({ tab, width, height }) => {
  const view = await find(tab);
  const frame = await chrome.windows.get(view.windowId);
  await chrome.windows.update(view.windowId, {
    state: "normal",
    width: width + (frame.width ?? 0) - (view.width ?? 0),
    height: height + (frame.height ?? 0) - (view.height ?? 0),
  });
  // Firefox answers first, and then resizes. A screen that is too small leaves the size unmet.
  for (const end = Date.now() + RESIZE_MS; IN_FIREFOX && Date.now() < end; ) {
    await new Promise((resolve) => setTimeout(resolve, RESIZE_MS / 20));
    const now = await find(tab);
    if (now.width === width && now.height === height) break;
  }
  return {};
});
