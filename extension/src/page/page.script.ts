// The page engine's entry. The service worker injects it into a frame when a run first needs it there.
import type { PageCall } from "../protocol.generated";
import { Failure } from "../rpc";
import { actHandlers } from "./act/handlers";
import { heldEchoes, withhold } from "./dom/sensitive";
import { frameQuestions } from "./frames";
import { offerKit } from "./kit";
import { lendHandlers } from "./lend";
import { type FromPage, type Identity, PAGE_PORT, type Question, type ToPage } from "./line";
import { linkHandlers } from "./links";
import { measureHandlers } from "./measure";
import { outlineHandlers } from "./outline/handlers";
import { replayHandlers } from "./replay";
import { holdsAny, secretValues, watchTyping } from "./secrets";
import { release, type Visit } from "./visit";

const WAKE_MS = 100; // for the old worker to be gone

const handlers: Record<string, (params: never, visit: Visit) => unknown> = {
  ...outlineHandlers,
  ...actHandlers,
  ...linkHandlers,
  ...measureHandlers,
  ...lendHandlers,
  ...replayHandlers,
};
const questions: Record<string, (about: never) => unknown> = {
  ...frameQuestions,
  identity,
  secrets,
  holdsStored,
  withhold,
};

// A frame keeps its window when its first, blank document gives way to one of the same origin.
const home = document;
const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
let holdsStoredSecret = false;

let stored: string[] = [];

/** The host scrubs stored secrets itself, and puts their names in their place. */
function notStored(value: string): boolean {
  return !stored.includes(value);
}

function secrets(sites: Record<string, string[]>): string[] {
  return secretValues(sites[realOrigin()] ?? Object.values(sites).flat()).filter(notStored);
}

function holdsStored(values: string[]): boolean {
  return holdsStoredSecret || holdsAny(values);
}

function identity(): Identity {
  return { id, origin: realOrigin(), url: location.href };
}

/** Blank and srcdoc frames inherit theirs. A sandboxed document has none, but its content came from its URL. */
function realOrigin(): string {
  if (location.protocol === "file:") return "file://";
  if (self.origin !== "null") return self.origin;
  return /^https?:$/.test(location.protocol) ? `${location.protocol}//${location.host}` : "";
}

function answerCall(call: PageCall, signal: AbortSignal): unknown {
  if (call.document !== id || call.origin !== realOrigin() || home !== document) {
    throw new Failure("navigated", "The page has been replaced by another. Take a new snapshot.");
  }
  holdsStoredSecret ||= call.holds_secret;
  stored = call.secrets;
  withhold(stored);
  const handler = handlers[call.method];
  if (!handler) throw new Failure("unknown_method", `The extension has no method ${call.method}. Reload it.`);
  return handler(call.params as never, { run: call.run, private: call.private, signal });
}

async function answer(message: Question, signal: AbortSignal): Promise<Omit<FromPage, "id">> {
  try {
    const result =
      "call" in message ? answerCall(message.call, signal) : questions[message.question]?.(message.about as never);
    return { result: await result };
  } catch (error) {
    if (error instanceof Failure) return { failure: { code: error.code, message: error.message } };
    // An exception's own words may quote the page.
    const message = `The page engine broke (${(error as Error)?.name}). Look again before going on.`;
    console.debug(error);
    return { failure: { code: "fault", message } };
  }
}

function serve(port: chrome.runtime.Port): void {
  if (port.name !== PAGE_PORT || home !== document) return;
  const serving = new Map<number, AbortController>();
  const runs = new Set<string>();
  const connection = new AbortController();
  const told = new Set<string>();
  const tell = (typed: string, replaces = ""): void => {
    told.add(typed);
    port.postMessage({ typed: notStored(typed) ? typed : "", replaces });
  };
  watchTyping(tell, connection.signal);
  port.onMessage.addListener(async (message: ToPage) => {
    if ("abandon" in message) return serving.get(message.abandon)?.abort();
    if ("release" in message) {
      runs.delete(message.release);
      return release(message.release, message.ended);
    }
    if ("call" in message) runs.add(message.call.run);
    const request = new AbortController();
    serving.set(message.id, request);
    const reply = await answer(message, request.signal);
    serving.delete(message.id);
    if (request.signal.aborted) return;
    // A dialog blocks the page, so what its message might repeat must be known before.
    for (const value of heldEchoes()) if (!told.has(value)) tell(value);
    port.postMessage({ id: message.id, ...reply });
  });
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    connection.abort();
    for (const request of serving.values()) request.abort();
    for (const run of runs) release(run, false);
    if (runs.size) wakeWorker();
  });
}

/** A worker that was stopped in mid-run would otherwise lie still until its next alarm, unless a panel is open. */
function wakeWorker(): void {
  // A reloaded extension leaves this script with no runtime.
  setTimeout(() => chrome.runtime?.id && chrome.runtime.sendMessage("wake").catch(() => {}), WAKE_MS);
}

const world = globalThis as { tabhandEngine?: Document };
if (world.tabhandEngine !== document) {
  world.tabhandEngine = document;
  offerKit(handlers);
  chrome.runtime.onConnect.addListener(serve);
}
