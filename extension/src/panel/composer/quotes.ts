// Adds the selection or a picked element to a draft.
import { signal } from "@preact/signals";
import { askForPassage, type Passage } from "../../quoting";
import { formatNumber } from "../format";
import { host } from "../host";
import { t } from "../i18n";
import type { Chat } from "../state/chat";
import { announce, showFailure } from "../toast";

const MOST_QUOTE_CHARS = 50_000;

export const picking = signal<AbortController>();

export function addQuote(chat: Chat, quote: Passage): void {
  if (quote.text.length > MOST_QUOTE_CHARS) showFailure(t("quoteTooLong", formatNumber(MOST_QUOTE_CHARS)));
  else
    chat.draft.edit(({ quotes }) => ({
      quotes: [...quotes.filter(({ text, selector }) => text !== quote.text || selector !== quote.selector), quote],
    }));
}

async function ask(tabId: number, kind: Passage["kind"], signal?: AbortSignal): Promise<Passage | undefined> {
  const { sites } = await host.call("private.list", {});
  return askForPassage(tabId, { kind, private: sites }, signal).catch(() => Promise.reject(t("pageOutOfReach")));
}

export function addSelection(chat: Chat, tabId: number): void {
  ask(tabId, "selection").then(
    (quote) => (quote ? addQuote(chat, quote) : showFailure(t("nothingSelected"))),
    showFailure,
  );
}

export async function pickElement(chat: Chat, tabId: number): Promise<void> {
  cancelPicking();
  const pick = new AbortController();
  picking.value = pick;
  announce(t("picking"));
  const quote = await ask(tabId, "element", pick.signal).catch(showFailure);
  if (picking.peek() === pick) picking.value = undefined;
  if (quote) addQuote(chat, quote);
}

export function cancelPicking(): void {
  picking.peek()?.abort();
}

chrome.tabs.onActivated.addListener(cancelPicking);
