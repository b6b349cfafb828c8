// The line to one document's page engine.
import { type FromPage, type Identity, PAGE_PORT, type Question, type ToPage, type Typed } from "../page/line";
import { Failure } from "../rpc";

const REPLACED = "The page has been replaced by another. Take a new snapshot.";

export class PageLine {
  /** Set once the document has answered. */
  identity: Identity | undefined;
  private lastId = 0;
  private closed = false;
  private readonly port: chrome.runtime.Port;
  private readonly awaited = new Map<number, PromiseWithResolvers<unknown>>();

  constructor(
    tab: number,
    frame: number,
    onTyped: (typed: Typed) => void,
    private readonly onClose: () => void,
  ) {
    this.port = chrome.tabs.connect(tab, { name: PAGE_PORT, frameId: frame });
    this.port.onMessage.addListener((message: FromPage | Typed) => {
      if ("typed" in message) return onTyped(message);
      const { id, result, failure } = message;
      const waiter = this.awaited.get(id);
      this.awaited.delete(id);
      if (failure) waiter?.reject(new Failure(failure.code, failure.message));
      else waiter?.resolve(result);
    });
    this.port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      this.close();
    });
  }

  ask<T>(question: Question, signal?: AbortSignal): Promise<T> {
    if (this.closed) return Promise.reject(new Failure("navigated", REPLACED));
    const id = ++this.lastId;
    const waiter = Promise.withResolvers<unknown>();
    this.awaited.set(id, waiter);
    signal?.addEventListener("abort", () => {
      this.awaited.delete(id);
      this.tell({ abandon: id });
      waiter.reject(new Failure("cancelled", "The request was cancelled."));
    });
    this.tell({ id, ...question });
    return waiter.promise as Promise<T>;
  }

  tell(message: ToPage): void {
    if (!this.closed) this.port.postMessage(message);
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.port.disconnect();
    this.onClose();
    for (const { reject } of this.awaited.values()) reject(new Failure("navigated", REPLACED));
  }
}
