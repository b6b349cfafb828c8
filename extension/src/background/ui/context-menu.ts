// "Ask Tabhand about this" on a selection.
import { askForPassage } from "../../quoting";
import { host } from "../host";
import { leaveErrand, openPanel } from "./opener";

const ID = "ask";

// At each start, since Firefox forgets menus and the browser's language can change.
chrome.contextMenus.removeAll(() => {
  chrome.contextMenus.create({ id: ID, contexts: ["selection"], title: chrome.i18n.getMessage("askAboutSelection") });
});

chrome.contextMenus.onClicked.addListener(async ({ menuItemId, selectionText = "", frameUrl, pageUrl }, tab) => {
  if (menuItemId !== ID || tab?.id === undefined || tab.id < 0) return;
  const opening = openPanel(tab.windowId).catch(() => {});
  const { sites } = await host.call("private.list", {});
  // The browser's own text knows nothing of what is sensitive. It serves where no script can look, as in a PDF.
  const seen = await askForPassage(tab.id, { kind: "selection", private: sites }).catch(() => undefined);
  const quote = seen ?? { kind: "selection", text: selectionText, url: frameUrl ?? pageUrl ?? "", selector: "" };
  await Promise.all([opening, leaveErrand(tab.windowId, { quote })]);
});
