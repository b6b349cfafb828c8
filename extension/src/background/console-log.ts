// Records a tab's console messages and uncaught errors, each with the origin of the document that it came from.
import type { LogEntry } from "../protocol.generated";
import { command, onAttach, onDebuggerEvent, type Session } from "./debugger";
import { LONGEST_ENTRY, logOf } from "./journal";
import { onUnwatch } from "./watch";

interface Value {
  type: string;
  subtype?: string;
  value?: unknown;
  description?: string;
  preview?: { overflow: boolean; properties: { name: string; type: string; value?: string }[] };
}
interface Context {
  id: number;
  origin: string;
  auxData?: { isDefault?: boolean };
}
interface Thrown {
  text: string;
  exception?: Value;
  executionContextId?: number;
}
interface Capture {
  /** The origins of the pages' own script contexts, by debugger session and context. */
  origins: Map<string | undefined, Map<number, string>>;
  /** The browser tells again what a page logged before the debugger came. */
  recorded: Set<string>;
  joining: Promise<unknown>[];
}

const LEVELS: Record<string, LogEntry["level"]> = {
  assert: "error",
  debug: "debug",
  error: "error",
  verbose: "debug",
  warning: "warn",
};
const WORDLESS = /^(clear|endGroup|profile|profileEnd)$/;
const JOIN_MS = 1_000;
const PREVIEW_CHARS = 100;
const FOLLOW = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true };
const INNER_TARGETS = { ...FOLLOW, filter: [{ type: "iframe" }, { type: "worker" }] };

const captures = new Map<number, Capture>();
const keyOf = ({ at, text }: LogEntry): string => `${at} ${text.slice(0, 10)}`;

function enable(session: Session): Promise<unknown> {
  return Promise.allSettled([command(session, "Runtime.enable"), command(session, "Log.enable")]);
}

onAttach((tabId) => {
  const log = logOf(tabId, "console");
  log.start();
  captures.set(tabId, { origins: new Map(), recorded: new Set(log.entries.map(keyOf)), joining: [] });
  onUnwatch(tabId, () => captures.delete(tabId));
  return enable({ tabId });
});

/** Frames in other processes, and workers, are joined only once logs are read. They then tell what they have logged. */
export async function joinInnerConsoles(tabId: number): Promise<void> {
  const capture = captures.get(tabId);
  if (!capture) return;
  const join = async () => {
    await command({ tabId }, "Target.setAutoAttach", INNER_TARGETS).catch(() => {});
    while (capture.joining.length) await Promise.allSettled(capture.joining.splice(0));
  };
  await Promise.race([join(), new Promise((resolve) => setTimeout(resolve, JOIN_MS))]);
}

onDebuggerEvent("Target.attachedToTarget", ({ tabId }, { sessionId }: { sessionId: string }) => {
  const session = { tabId, sessionId };
  const following = command(session, "Target.setAutoAttach", INNER_TARGETS).catch(() => {});
  captures.get(tabId)?.joining.splice(0, 0, enable(session), following);
});
onDebuggerEvent("Target.detachedFromTarget", ({ tabId }, { sessionId }: { sessionId: string }) =>
  captures.get(tabId)?.origins.delete(sessionId),
);

function originsIn({ tabId, sessionId }: Session): Map<number, string> {
  const all = captures.get(tabId)?.origins;
  const origins = all?.get(sessionId) ?? new Map();
  all?.set(sessionId, origins);
  return origins;
}

onDebuggerEvent("Runtime.executionContextCreated", (session, { context }: { context: Context }) => {
  if (context.auxData?.isDefault === false) return; // an extension's world
  const origin = context.origin.startsWith("file:") ? "file://" : URL.parse(context.origin)?.origin;
  originsIn(session).set(context.id, origin ?? "null");
});
onDebuggerEvent("Runtime.executionContextDestroyed", (session, event: { executionContextId: number }) =>
  originsIn(session).delete(event.executionContextId),
);
onDebuggerEvent("Runtime.executionContextsCleared", (session) => originsIn(session).clear());

function record({ tabId }: Session, origins: (string | undefined)[], at: number, level: string, text: string): void {
  const entry = {
    at,
    level: LEVELS[level] ?? "info",
    text: text.slice(0, LONGEST_ENTRY),
    origins: origins as string[],
  };
  if (!origins.length || origins.includes(undefined) || captures.get(tabId)?.recorded.has(keyOf(entry))) return;
  logOf(tabId, "console").add(entry);
}

onDebuggerEvent(
  "Runtime.consoleAPICalled",
  (session, call: { type: string; args: Value[]; executionContextId: number; timestamp: number }) => {
    if (WORDLESS.test(call.type)) return;
    const text = (call.type === "assert" ? "Assertion failed: " : "") + format(call.args);
    record(session, [originsIn(session).get(call.executionContextId)], call.timestamp, call.type, text);
  },
);

onDebuggerEvent("Runtime.exceptionThrown", (session, event: { timestamp: number; exceptionDetails: Thrown }) => {
  const { text, exception, executionContextId = -1 } = event.exceptionDetails;
  const words = exception ? `${/^Uncaught( \(in promise\))?/.exec(text)?.[0] ?? text} ${show(exception)}` : text;
  record(session, [originsIn(session).get(executionContextId)], event.timestamp, "error", words);
});

// The browser's own messages name no document, so they count as the business of every one in their process.
onDebuggerEvent(
  "Log.entryAdded",
  (session, { entry }: { entry: { source: string; level: string; text: string; url?: string; timestamp: number } }) => {
    if (entry.source === "worker") return; // told by the worker itself
    const origins = new Set([...originsIn(session).values()].filter((origin) => origin !== "null"));
    record(session, [...origins], entry.timestamp, entry.level, `${entry.text} ${entry.url ?? ""}`.trim());
  },
);

function format([first, ...rest]: Value[]): string {
  if (!first) return "";
  const fill = (specifier: string): string => {
    const value = specifier === "%%" ? undefined : rest.shift();
    return !value ? specifier.replace("%%", "%") : specifier === "%c" ? "" : show(value);
  };
  const start = first.type === "string" && rest.length ? show(first).replace(/%[sdifoOc%]/g, fill) : show(first);
  return [start, ...rest.map(show)].join(" ");
}

function show({ type, subtype, value, description, preview }: Value): string {
  if (!preview || (subtype && subtype !== "array")) return description ?? (type === "undefined" ? type : String(value));
  const parts = preview.properties.map(({ name, type, value = "" }) => {
    // The browser cuts a long string in the middle, and half a secret would not be recognised.
    const shown = type !== "string" ? value : value.length < PREVIEW_CHARS ? JSON.stringify(value) : "(long text)";
    return subtype ? shown : `${name}: ${shown}`;
  });
  const inside = [...parts, ...(preview.overflow ? ["…"] : [])].join(", ");
  return subtype ? `[${inside}]` : `{${inside}}`;
}
