// Routes the host's calls to the page engine in a frame, and puts the engine there first.
import type { Identity, Typed } from "../page/line";
import type { ChildFrame, DocumentInfo } from "../protocol.generated";
import { Failure } from "../rpc";
import { IN_FIREFOX } from "./firefox";
import { host } from "./host";
import { PageLine } from "./page-line";

const ENGINE = ["watch.js", "page.js"];
const APP_URL = /^https?:\/\/tabhand-app-[0-9a-f]{32}\.localhost\b/;
const SIBLING_MS = 1_000;
const CRASHED = "The page crashed. Reload it with app_tabs.";
const GONE = "The page crashed, and Firefox cannot reload it. Go to its URL again with app_tabs.";
const NOT_LOADED = "The page did not load. Reload it or go to another URL with app_tabs.";

/** The watched tabs that show Firefox's error page, which `getFrame` does not tell apart. */
export const errorPages = new Set<number>();
const lines = new Map<number, Map<number, PageLine>>();
const opening = new Map<string, Promise<PageLine>>();
/** What each origin's sensitive fields have held in a tab. Its next page may repeat that, and cannot know by itself. */
const echoes = new Map<number, Map<string, Set<string>>>();
let hearSecret: (tab: number, value: string, replaces: string) => void = () => {};

export async function lineTo(tab: number, frame: number): Promise<PageLine> {
  const line = lines.get(tab)?.get(frame);
  if (line) return line;
  const key = `${tab}/${frame}`;
  const opened = opening.get(key) ?? open(tab, frame).finally(() => opening.delete(key));
  opening.set(key, opened);
  return opened;
}

export function onSecretTyped(listener: typeof hearSecret): void {
  hearSecret = listener;
}

export function forgetEchoes(tab: number): void {
  echoes.delete(tab);
}

function echoesOf(tab: number, origin = ""): Set<string> {
  const origins = echoes.get(tab) ?? new Map<string, Set<string>>();
  const values = origins.get(origin) ?? new Set();
  echoes.set(tab, origins.set(origin, values));
  return values;
}

export function linesOf(tab: number): PageLine[] {
  return [...(lines.get(tab)?.values() ?? [])];
}

/** A port to a replaced document can stay open for a while, so the navigation closes it. */
export function closeLines(tab: number, frame = 0): void {
  if (frame) lines.get(tab)?.get(frame)?.close();
  else for (const line of linesOf(tab)) line.close();
}

const look = (tabId: number, frameId: number) => chrome.webNavigation.getFrame({ tabId, frameId }).catch(() => null);

/** In its own pages, and in what is left of a crashed tab, Firefox runs nothing and calls that a success. */
async function runsNothing(tabId: number): Promise<boolean> {
  const probe = chrome.scripting.executeScript({ target: { tabId }, func: () => true, injectImmediately: true });
  return probe.then(([top]) => !top?.result).catch(() => false);
}

async function open(tabId: number, frameId: number): Promise<PageLine> {
  const [before, tab] = await Promise.all([look(tabId, frameId), chrome.tabs.get(tabId).catch(() => null)]);
  // A tab is woken when a run takes it up, so only a crash leaves it without a page.
  if (tab?.status === "unloaded" || tab?.discarded) throw new Failure("tab_crashed", CRASHED);
  if (errorPages.has(tabId)) throw new Failure("unreachable_page", NOT_LOADED);
  const refuse = async (): Promise<never> => {
    const now = await look(tabId, frameId);
    if (now?.documentId !== before?.documentId) throw new Failure("navigated", "The page changed. Look again.");
    throw new Failure("unreachable_page", whyUnreachable(now));
  };
  if (before && APP_URL.test(before.url)) return refuse();
  await chrome.scripting
    .executeScript({ target: { tabId, frameIds: [frameId] }, files: ENGINE, injectImmediately: true })
    .catch(refuse);
  return connect(tabId, frameId).catch(async (failure) => {
    if (!IN_FIREFOX || !(await runsNothing(tabId))) throw failure;
    if (/^https?:/.test(tab?.url ?? "")) throw new Failure("tab_crashed", GONE);
    return refuse();
  });
}

async function connect(tab: number, frame: number): Promise<PageLine> {
  const onTyped = ({ typed, replaces }: Typed): void => {
    const held = echoesOf(tab, line.identity?.origin);
    held.delete(replaces);
    held.add(typed);
    hearSecret(tab, typed, replaces);
  };
  const line: PageLine = new PageLine(tab, frame, onTyped, () => {
    const frames = lines.get(tab);
    if (frames?.get(frame) !== line) return;
    frames.delete(frame);
    if (!frames.size) lines.delete(tab);
    host.notify("frames.gone", { tab, frame });
  });
  line.identity = await line.ask<Identity>({ question: "identity" });
  const earlier = line.identity.origin ? [...echoesOf(tab, line.identity.origin)] : [];
  if (earlier.length) await line.ask({ question: "withhold", about: earlier });
  lines.set(tab, (lines.get(tab) ?? new Map()).set(frame, line));
  return line;
}

function whyUnreachable(frame: { url: string; errorOccurred: boolean } | null): string {
  if (frame?.errorOccurred) return NOT_LOADED;
  if (frame?.url.startsWith("file:")) {
    return 'The browser keeps Tabhand out of local files. The user can turn on "Allow access to file URLs" in the extension\'s details.';
  }
  return "The browser keeps extensions out of this page, as it does for its own pages, its store, other extensions and, in Firefox, its viewers for PDF and JSON. Go to an http or https site with app_tabs, or ask the user to do this part.";
}

async function documentIn(tab: number, frame: number): Promise<DocumentInfo> {
  return { frame, ...(await (await lineTo(tab, frame)).ask<Identity>({ question: "identity" })) };
}

/** Asks each of the frames. One that is closed to extensions, or hangs, gives no answer and holds nothing up. */
export function askEach<T>(tab: number, frames: number[], question: string, about?: (frame: number) => unknown) {
  return frames.map(async (frame) => {
    const asked = lineTo(tab, frame).then((line) => line.ask<T>({ question, about: about?.(frame) }));
    const late = new Promise<undefined>((resolve) => setTimeout(resolve, SIBLING_MS));
    return { frame, answer: await Promise.race([asked.catch(() => undefined), late]) };
  });
}

async function childFrame({ tab, frame, key }: ChildFrame): Promise<number | undefined> {
  const parent = await lineTo(tab, frame);
  const locate = () => parent.ask<{ place: string } | { frame: number }>({ question: "childPlace", about: key });
  const wanted = await locate();
  if ("frame" in wanted) return wanted.frame < 0 ? undefined : wanted.frame;
  const all = (await chrome.webNavigation.getAllFrames({ tabId: tab })) ?? [];
  const children = all.filter((each) => each.parentFrameId === frame).map((each) => each.frameId);
  const places = askEach<string>(tab, children, "ownPlace");
  if (!wanted.place) {
    const unplaced = (await Promise.all(places)).filter(({ answer }) => answer === "").map((each) => each.frame);
    return announcedFrame(tab, parent, key, unplaced);
  }
  const matches = places.map(async (asked) => ((await asked).answer === wanted.place ? asked : Promise.reject()));
  const found = await Promise.any(matches).catch(() => undefined);
  // Places shift when a frame is removed, so this one must have held throughout.
  const still = await locate();
  return "place" in still && still.place === wanted.place ? found?.frame : undefined;
}

async function announcedFrame(
  tab: number,
  parent: PageLine,
  key: number,
  frames: number[],
): Promise<number | undefined> {
  const prefix = crypto.randomUUID();
  const tokens = new Map(frames.map((frame) => [frame, prefix + crypto.randomUUID()]));
  await parent.ask({ question: "expectAnnouncement", about: { key, prefix } });
  const origins = await Promise.all(askEach<string>(tab, frames, "announce", (frame) => tokens.get(frame)));
  const heard = await parent.ask<{ token: string; origin: string } | undefined>({ question: "heardAnnouncement" });
  // A page can pass a token on to another frame, but cannot make that frame post it from the first one's origin.
  return origins.find(({ frame, answer }) => heard && tokens.get(frame) === heard.token && answer === heard.origin)
    ?.frame;
}

host.handle("frames.document", ({ tab, frame }) => documentIn(tab, frame));

host.handle("frames.child", async (child) => {
  const frame = await childFrame(child);
  if (frame === undefined) throw new Failure("unreachable_page", "Extensions cannot enter this frame.");
  const found = await documentIn(child.tab, frame);
  // With no origin of its own, it counts as its parent's. But another site's frame can go to a data: URL by itself.
  if (!found.origin && !found.url.startsWith("about:")) {
    const given = await (await lineTo(child.tab, child.frame)).ask<string>({
      question: "childSource",
      about: child.key,
    });
    if (given !== found.url) throw new Failure("unreachable_page", "It is not known which site wrote this frame.");
  }
  return found;
});

host.handle("frames.call", async (call, signal) => {
  const line = await lineTo(call.tab, call.frame).catch(() => {
    throw new Failure("navigated", "The page has been replaced by another. Take a new snapshot.");
  });
  signal.throwIfAborted();
  return { result: await line.ask({ call }, signal) };
});
