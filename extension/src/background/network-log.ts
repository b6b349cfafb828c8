// Records a tab's requests. Headers and bodies are never looked at.
import type { LogEntry } from "../protocol.generated";
import { LONGEST_ENTRY, logOf } from "./journal";
import { listen, onWatch } from "./watch";

interface Details {
  requestId: string;
  method: string;
  url: string;
  type: string;
  timeStamp: number;
  initiator?: string;
  originUrl?: string; // Firefox's word for it
  statusCode?: number;
  error?: string;
}

const KINDS: Record<string, string> = { main_frame: "page", sub_frame: "frame", xmlhttprequest: "fetch" };

/** A page knows what it asks for, but not what a frame or a redirect on another site leads to. */
function originsOf({ url, type, initiator, originUrl }: Details, redirected: boolean): string[] {
  const own = new URL(url).origin;
  if (type.endsWith("_frame")) return [own];
  const asker = URL.parse(initiator ?? originUrl ?? url)?.origin ?? "null";
  return redirected ? [asker, own] : [asker];
}

onWatch((tab) => {
  const log = logOf(tab, "network");
  const open = new Map<string, LogEntry>();
  const line = ({ method, url, type }: Details, outcome: string) =>
    `${method} ${outcome} ${KINDS[type] ?? type} ${url.slice(0, LONGEST_ENTRY)}`;
  const begin = (details: Details): undefined => {
    const origins = originsOf(details, open.has(details.requestId));
    const entry: LogEntry = { at: details.timeStamp, level: "info", text: line(details, "pending"), origins };
    open.set(details.requestId, entry);
    log.add(entry);
  };
  const answer = (details: Details): void => {
    const { requestId, statusCode = 0, error, timeStamp } = details;
    const entry = open.get(requestId);
    if (!entry) return;
    entry.text = line(details, `${error ?? statusCode} ${Math.round(timeStamp - entry.at)}ms`);
    entry.level = error || statusCode >= 400 ? "error" : "info";
  };
  const end = (details: Details): void => {
    answer(details);
    open.delete(details.requestId);
  };
  const filter = { urls: ["http://*/*", "https://*/*"], tabId: tab };
  log.start();
  listen(tab, chrome.webRequest.onBeforeRequest, begin, filter);
  listen(tab, chrome.webRequest.onBeforeRedirect, answer, filter);
  listen(tab, chrome.webRequest.onCompleted, end, filter);
  listen(tab, chrome.webRequest.onErrorOccurred, end, filter);
});
