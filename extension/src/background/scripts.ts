// Runs a model's script in a page's own world, through the debugger or as a user script. A page's CSP stops neither.
import type { Script, ScriptOutcome } from "../protocol.generated";
import { Failure } from "../rpc";
import { command, isAttached } from "./debugger";
import { host } from "./host";
import { findStoredSecret, learnSecrets, scrubber } from "./secrets";
import { listen } from "./watch";

const LONGEST_RESULT = 5_000_000;
const STOP_MS = 100; // the debugger's own limit stops a loop, and must come first

type Body = (api: object, context: object) => Promise<unknown>;

/** Sent to the page as text, so it can use nothing from this module. */
async function runInPage(body: Body, channel: string, tab: string, longest: number): Promise<ScriptOutcome> {
  const ref = (name: string): EventTarget => {
    let found: EventTarget | null | undefined;
    let refusal = "";
    const hear = (event: Event): void => {
      found ??= (event as SubmitEvent).submitter ?? (event as FocusEvent).relatedTarget;
      refusal ||= (event as InputEvent).data ?? "";
    };
    window.addEventListener(`${channel}!`, hear);
    window.dispatchEvent(new InputEvent(channel, { data: String(name).replace(/^\[|\]$/g, "") }));
    window.removeEventListener(`${channel}!`, hear);
    if (!found) throw new Error(`${refusal} A script cannot use the refs of another site's frame.`.trim());
    return found;
  };
  const plain = (_key: string, value: unknown): unknown => {
    if (typeof value === "bigint" || value instanceof Error) return String(value);
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set || value instanceof NodeList || value instanceof HTMLCollection) return [...value];
    return value instanceof Node ? `<${value.nodeName.toLowerCase()}>` : value;
  };
  try {
    const text = JSON.stringify(await body({ ref }, { url: location.href, title: document.title, tab }), plain);
    if (text === undefined) return { end: "nothing", text: "" };
    if (text.length > longest) throw new RangeError(`It ran, but its result has over ${longest} characters.`);
    return { end: "returned", text };
  } catch (error) {
    const isData = typeof error === "object" && error !== null && !("message" in error && "name" in error);
    return { end: "threw", text: (isData ? JSON.stringify(error, plain) : String(error)).slice(0, longest) };
  }
}

/** The origin is tested in the same turn as the script starts, by properties that neither page nor script can replace. */
function sourceOf({ origin, code, channel, name }: Script): string {
  const here = origin === "file://" ? 'this.location.protocol + "//"' : "this.location.origin";
  const given = [channel, name, LONGEST_RESULT].map((value) => JSON.stringify(value)).join();
  const run = `(${runInPage})(async function (api, context) {{\n${code}\n}}, ${given})`;
  return `if (${here} !== ${JSON.stringify(origin)}) throw "${channel}";\n${run}`;
}

async function throughDebugger(script: Script): Promise<ScriptOutcome | undefined> {
  const timeout = script.seconds * 1_000;
  const began = performance.now();
  try {
    const { result, exceptionDetails } = await command<{
      result: { value?: ScriptOutcome; description?: string };
      exceptionDetails?: object;
    }>({ tabId: script.tab }, "Runtime.evaluate", {
      expression: sourceOf(script),
      awaitPromise: true,
      returnByValue: true,
      timeout,
    });
    if (!exceptionDetails) return result.value;
    return result.description ? { end: "threw", text: result.description } : { end: "elsewhere", text: "" };
  } catch {
    return { end: performance.now() - began >= timeout ? "timeout" : "interrupted", text: "" };
  }
}

async function asUserScript(script: Script): Promise<ScriptOutcome | undefined> {
  try {
    await chrome.userScripts.getScripts(); // missing, or throws, until the user allows it
  } catch {
    const optional: string[] = chrome.runtime.getManifest().optional_permissions ?? [];
    const where = optional.includes("userScripts")
      ? "in Tabhand's settings, under Tools"
      : "for Tabhand on the browser's extensions page";
    throw new Failure(
      "no_scripts",
      `With no debugger, scripts need the user to allow user scripts ${where}. The other tools work without.`,
    );
  }
  // Firefox keeps a page that is left for going back to, and with it the script's unanswered call.
  const left = Promise.withResolvers<[]>();
  const hear = ({ tabId, frameId }: { tabId: number; frameId: number }): void => {
    if (tabId === script.tab && !frameId) setTimeout(left.resolve, STOP_MS, []); // a result may be on its way
  };
  listen(script.tab, chrome.webNavigation.onCommitted, hear);
  const running = chrome.userScripts
    .execute({
      target: { tabId: script.tab },
      js: [{ code: sourceOf(script) }],
      world: "MAIN",
      injectImmediately: true,
    })
    .catch(() => []);
  const [injection] = await Promise.race([running, left.promise]);
  chrome.webNavigation.onCommitted.removeListener(hear);
  if (!injection) return { end: "interrupted", text: "" };
  const unexplained = "The browser gave no result: the script has a syntax error, or its page went away.";
  return (injection.result as ScriptOutcome | null) ?? { end: "threw", text: String(injection.error ?? unexplained) };
}

host.handle("scripts.find_secret", async (search) => ({ held: await findStoredSecret(search) }));

host.handle("scripts.run", async (script) => {
  await learnSecrets(script); // the user may have typed while the approval was open, and the script may clear it
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<ScriptOutcome>((resolve) => {
    timer = setTimeout(resolve, script.seconds * 1_000 + STOP_MS, { end: "timeout", text: "" });
  });
  const running = isAttached(script.tab) ? throughDebugger(script) : asUserScript(script);
  const outcome = await Promise.race([running, late]).finally(() => clearTimeout(timer));
  if (!outcome?.text) return { end: outcome?.end ?? "nothing", text: "" };
  await learnSecrets(script);
  return { end: outcome.end, text: scrubber(script.tab)(outcome.text).toWellFormed() };
});
