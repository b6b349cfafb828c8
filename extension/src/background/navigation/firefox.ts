// Firefox tells of its processes' loads rather than of navigations:
// - A change of process, which most navigations have, shows as an abort and a second start, in either order.
// - A download completes without a commit.
// - A failure is a bare number. An error page is then committed under the wanted URL, and its own URL names the cause.
// - A new tab's blank page is told of after the tab has been sent on.
import { closeLines, errorPages } from "../frames";
import type { Details, Hear } from "./events";

const ABORTED = "Error code 2152398850"; // NS_BINDING_ABORTED
const NO_PAGE = "net::ERR_ABORTED"; // the host's word for it
const ERROR_PAGE = /^about:(neterror|certerror|blocked|httpsonlyerror)\?e=(\w+)/;
const QUIET_MS = 100;
const SWITCH_MS = 2_000; // for a new process, on a busy machine
const ERROR_PAGE_MS = 5_000;

interface Frame {
  /** The URL of a navigation that has begun and has no document yet. */
  awaited?: string;
  /** A failure whose error page has not come yet. */
  failure?: Details;
  /** An end that counts unless something follows it. */
  doubt?: ReturnType<typeof setTimeout>;
}

export function firefoxReader(tell: Hear): Hear {
  const frames = new Map<number, Frame>();
  let fresh = true;

  function reset(id: number, frame?: Frame): void {
    clearTimeout(frames.get(id)?.doubt);
    if (frame) frames.set(id, frame);
    else frames.delete(id);
  }

  function end(frame: Frame, details: Details, error: string): void {
    reset(details.frameId);
    if (frame.awaited || frame.failure) tell("failed", { ...details, error });
    if (!frame.awaited || frame.failure) tell("loaded", { ...details, error: undefined });
  }

  /** Not while the tab says that it is loading. */
  function endWhenQuiet(frame: Frame, details: Details, wait: number): void {
    const doubt = setTimeout(async () => {
      const tab = await chrome.tabs.get(details.tabId).catch(() => undefined);
      if (frames.get(details.frameId)?.doubt !== doubt) return;
      if (tab?.status === "loading") endWhenQuiet(frame, details, QUIET_MS);
      else end(frame, details, frame.failure?.error ?? NO_PAGE);
    }, wait);
    reset(details.frameId, { ...frame, doubt });
  }

  return (phase, details) => {
    const { frameId: id, url, error } = details;
    if (fresh && id === 0 && url === "about:blank") return;
    fresh &&= phase !== "committed";
    const frame = frames.get(id) ?? {};
    if (phase === "started") {
      reset(id, { awaited: url });
      if (frame.awaited !== url) tell(phase, details);
    } else if (frame.failure) {
      const cause = ERROR_PAGE.exec(url)?.[2];
      if (!cause) return;
      if (id === 0) errorPages.add(details.tabId);
      closeLines(details.tabId, id);
      end(frame, frame.failure, cause);
    } else if (phase === "failed" && error !== ABORTED) {
      endWhenQuiet({ ...frame, failure: details }, details, ERROR_PAGE_MS);
    } else if (phase === "failed" || (phase === "loaded" && frame.awaited)) {
      // A download ends just as a navigation does that is about to go on in another process.
      endWhenQuiet(frame, details, frame.awaited ? SWITCH_MS : QUIET_MS);
    } else {
      if (phase === "committed" && id === 0) errorPages.delete(details.tabId);
      if (phase === "committed" || (phase === "moved" && frame.awaited === url)) reset(id);
      tell(phase, details);
    }
  };
}
