// Does what the service worker leaves for this window's panel, and tells it what the user can see.
import { computed } from "@preact/signals";
import { type Errand, errandKey, type InSight } from "../../errands";
import { addQuote } from "../composer/quotes";
import { focusComposer } from "../composer/text-box";
import { screen, sessionId, showChat } from "../view";
import { chat, openChat } from "./open-chat";
import { windowId } from "./tabs";

async function takeErrand(): Promise<void> {
  const key = errandKey(await windowId);
  const errand = (await chrome.storage.session.get(key))[key] as Errand | undefined;
  const shown = chat.peek();
  if (!errand || !shown) return;
  await chrome.storage.session.remove(key);
  if ("show" in errand) return openChat(errand.show);
  addQuote(shown, errand.quote);
  showChat();
  focusComposer();
}

chrome.storage.session.onChanged.addListener(takeErrand);
computed(() => chat.value !== undefined).subscribe((open) => open && takeErrand());

chrome.runtime.onMessage.addListener(({ inSight }: Partial<InSight>, sender, respond) => {
  if (inSight === undefined || sender.tab) return false;
  if (screen.peek() !== "chat" || (inSight && inSight !== sessionId.peek())) return false;
  // The first answer counts, so a panel in a window that is not in front must let the others speak first.
  void chrome.windows.getCurrent().then(({ focused }) => setTimeout(respond, focused ? 0 : 200, focused));
  return true;
});
