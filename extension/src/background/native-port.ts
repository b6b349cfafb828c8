// The port to the native host, with chunking in both directions.
import { Failure } from "../rpc";

const HOST_NAME = "tabhand";
const CHUNK_CHARS = 4 << 20;
const MOST_MESSAGE_MIB = 64;

export interface NativePort {
  send(envelope: object): void;
  close(): void;
}

export function openNativePort<T>(onEnvelope: (envelope: T) => void, onEnd: (reason: string) => void): NativePort {
  const port = chrome.runtime.connectNative(HOST_NAME);
  let chunks: string[] = [];
  port.onMessage.addListener((frame) => {
    if (typeof frame.chunk !== "string") return onEnvelope(frame);
    chunks.push(frame.chunk);
    if (!frame.last) return;
    const whole = chunks.join("");
    chunks = [];
    onEnvelope(JSON.parse(whole));
  });
  port.onDisconnect.addListener(() => {
    // Firefox puts the error on the port.
    onEnd((chrome.runtime.lastError ?? (port as { error?: Error }).error)?.message ?? "");
  });
  return { send: (envelope) => post(port, envelope), close: () => port.disconnect() };
}

function post(port: chrome.runtime.Port, envelope: object): void {
  const text = JSON.stringify(envelope);
  if (text.length <= CHUNK_CHARS) {
    port.postMessage(envelope);
    return;
  }
  if (new Blob([text]).size > MOST_MESSAGE_MIB << 20) {
    throw new Failure("too_large", `A message may hold at most ${MOST_MESSAGE_MIB} MiB.`);
  }
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + CHUNK_CHARS;
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++; // keep a surrogate pair together
    port.postMessage({ chunk: text.slice(start, end), last: end >= text.length });
  }
}
