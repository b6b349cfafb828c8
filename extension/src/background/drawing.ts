// Keeps frames coming in a tab that the user cannot see. Unless it is being filmed it gets about one a second, so
// actions would be read back before the page had answered them, and captures would hang.
import { attachedTabs, command, onAttach } from "./debugger";

const filmed = new Set<number>();

export async function film(tabId: number): Promise<void> {
  if (filmed.has(tabId)) return;
  filmed.add(tabId);
  // No picture is acknowledged, so the browser sends only the first few.
  await command({ tabId }, "Page.startScreencast", { format: "jpeg", maxWidth: 16, maxHeight: 16 }).catch(() =>
    filmed.delete(tabId),
  );
}

async function filmIfUnseen(tabId: number): Promise<void> {
  const { active, windowId } = await chrome.tabs.get(tabId);
  if (!active || !(await chrome.windows.get(windowId)).focused) await film(tabId);
}

function checkAll(): void {
  for (const tab of attachedTabs()) filmIfUnseen(tab).catch(() => {});
}

onAttach((tab) => {
  filmed.delete(tab);
  return filmIfUnseen(tab);
});
chrome.tabs.onActivated.addListener(checkAll);
chrome.windows.onFocusChanged.addListener(checkAll);
chrome.tabs.onRemoved.addListener((tab) => filmed.delete(tab));
