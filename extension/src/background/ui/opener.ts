// Opens the panel. The keyboard shortcut is the manifest's, which presses the toolbar button.
import { type Errand, errandKey } from "../../errands";

interface Sidebar {
  sidebarAction: { open(): Promise<void>; toggle(): Promise<void> };
}

const firefox = "sidebarAction" in chrome ? (chrome as unknown as Sidebar).sidebarAction : undefined;

/** Browsers allow this only during a user's gesture, so nothing may be awaited first. */
export function openPanel(windowId: number): Promise<void> {
  return firefox ? firefox.open() : chrome.sidePanel.open({ windowId });
}

if (firefox) chrome.action.onClicked.addListener(() => firefox.toggle());
else void chrome.sidePanel.setPanelBehavior({ openPanelOnActionClick: true });

export function leaveErrand(windowId: number, errand: Errand): Promise<void> {
  return chrome.storage.session.set({ [errandKey(windowId)]: errand });
}
