// Asks a tab for what the user selected or points at. The page's side is `page/quote`.
import { type Passage, QUOTE_PORT, type QuoteRequest } from "./page/quote/line";

export type { Passage };

/**
 * The first passage that one of the tab's frames gives. None if they all decline, or on `signal`.
 * Rejects for a page that extensions cannot touch.
 */
export async function askForPassage(
  tabId: number,
  request: QuoteRequest,
  signal?: AbortSignal,
): Promise<Passage | undefined> {
  const frames = await chrome.scripting.executeScript({
    target: { tabId, allFrames: true },
    files: ["quote.js"],
    injectImmediately: true,
  });
  if (signal?.aborted) return;
  const port = chrome.tabs.connect(tabId, { name: QUOTE_PORT });
  const answer = Promise.withResolvers<Passage | undefined>();
  // Any frame can end a pick. A selection is missing only once all have said so.
  let awaited = request.kind === "element" ? 1 : frames.length;
  port.onMessage.addListener((passage: Passage | null) => {
    if (passage || --awaited === 0) answer.resolve(passage ?? undefined);
  });
  port.onDisconnect.addListener(() => answer.resolve(void chrome.runtime.lastError));
  signal?.addEventListener("abort", () => answer.resolve(undefined));
  port.postMessage(request);
  return answer.promise.finally(() => port.disconnect());
}
