// Takes a tab's pixels, and holds them until the host says what to crop, mask and mark.
import { Failure } from "../rpc";
import { command, isAttached } from "./debugger";
import { develop, QUALITY } from "./develop";
import { film } from "./drawing";
import { host } from "./host";

const KEPT_MS = 60_000;
const STALL_MS = 150;
const QUOTA_MS = 550; // Chromium allows two captures of the visible tab a second
const JPEG = { format: "jpeg", quality: QUALITY } as const;

const shots = new Map<number, { tab: number; jpeg: string }>();
let lastShot = 0;
let lastVisibleAt = 0;

async function throughDebugger(tabId: number): Promise<string> {
  const { width } = await chrome.tabs.get(tabId);
  if (width === 0) {
    throw new Failure(
      "hidden_tab",
      "The browser draws nothing in a tab that it has unloaded, until the user shows it. Open its URL in a new tab.",
    );
  }
  const stalled = setTimeout(film, STALL_MS, tabId); // one in front may be hidden too, as behind a locked screen
  try {
    const shot = command<{ data: string }>({ tabId }, "Page.captureScreenshot", { ...JPEG, optimizeForSpeed: true });
    return (await shot).data;
  } catch {
    throw new Failure("unsteady", "The page changed during the capture.");
  } finally {
    clearTimeout(stalled);
  }
}

/** The browser captures whichever tab is in front, so this one must be there throughout. */
async function whileInFront(tabId: number): Promise<string> {
  const wait = Math.max(0, lastVisibleAt + QUOTA_MS - Date.now());
  lastVisibleAt = Date.now() + wait;
  await new Promise((resolve) => setTimeout(resolve, wait));
  let switched = false;
  const hear = (): void => {
    switched = true;
  };
  chrome.tabs.onActivated.addListener(hear);
  try {
    const { active, windowId } = await chrome.tabs.get(tabId);
    const url = active && (await chrome.tabs.captureVisibleTab(windowId, JPEG).catch(() => ""));
    if (url && (await chrome.tabs.get(tabId)).active && !switched) return url;
    throw new Failure(
      "hidden_tab",
      "With no debugger, only the tab in front can be captured. Use app_snapshot, or ask the user to show the tab.",
    );
  } finally {
    chrome.tabs.onActivated.removeListener(hear);
  }
}

async function withoutDebugger(tabId: number): Promise<string> {
  const firefox = chrome.tabs as { captureTab?(tabId: number, options: object): Promise<string> };
  const url = await (firefox.captureTab?.(tabId, JPEG) ?? whileInFront(tabId));
  return url.slice(url.indexOf(",") + 1);
}

host.handle("capture.shoot", async ({ tab }) => {
  const jpeg = await (isAttached(tab) ? throughDebugger(tab) : withoutDebugger(tab));
  const shot = ++lastShot;
  shots.set(shot, { tab, jpeg });
  setTimeout(() => shots.delete(shot), KEPT_MS);
  return { shot };
});

host.handle("capture.develop", async (order) => {
  const jpegs = order.tiles.flatMap(({ shot }) => shots.get(shot)?.jpeg ?? []);
  for (const [shot, { tab }] of shots) if (tab === order.tab) shots.delete(shot);
  if (jpegs.length < order.tiles.length) throw new Failure("unsteady", "The capture took too long.");
  return { jpeg: (order.untouched && jpegs[0]) || (await develop(order, jpegs)) };
});
