// Injected when the user adds the selection or a picked element to a message.
import { setPrivateSelectors } from "../dom/sensitive";
import { type Passage, QUOTE_PORT, type QuoteRequest } from "./line";
import { pick, selectorOf } from "./picker";
import { selectedText, textOf } from "./text";

function adoptPrivate({ private: sites }: QuoteRequest): void {
  const own = [self.origin, self.origin.replace(/(:\d+)?$/, ":*")];
  setPrivateSelectors(sites.filter(({ site }) => own.includes(site)).flatMap(({ selectors }) => selectors));
}

async function passageFor(request: QuoteRequest, signal: AbortSignal): Promise<Passage | null> {
  // A blank frame has no address of its own, but it does inherit an origin.
  const url = location.protocol === "about:" ? self.origin : location.href;
  const { kind } = request;
  adoptPrivate(request);
  if (kind === "selection") {
    const text = selectedText();
    return text ? { kind, text, url, selector: "" } : null;
  }
  const element = await pick(signal);
  return element && { kind, text: textOf(element), url, selector: selectorOf(element) };
}

function serve(port: chrome.runtime.Port): void {
  if (port.name !== QUOTE_PORT) return;
  const asking = new AbortController();
  port.onDisconnect.addListener(() => asking.abort());
  port.onMessage.addListener(async (request: QuoteRequest) => {
    const passage = await passageFor(request, asking.signal);
    if (!asking.signal.aborted) port.postMessage(passage);
  });
}

const world = globalThis as { tabhandQuotes?: boolean };
if (!world.tabhandQuotes) chrome.runtime.onConnect.addListener(serve);
world.tabhandQuotes = true;
