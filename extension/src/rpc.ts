// JSON-RPC 2.0 with the host, typed by the generated protocol.
import type { ClientMethods, ClientNotices, HostMethods, HostNotices } from "./protocol.generated";

/** An expected failure. Programs branch on `code`; the message names the cause and what to do next. */
export class Failure extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export interface Message {
  jsonrpc: "2.0";
  id?: number | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string; data?: string };
}

type Answer<M extends keyof ClientMethods> = ClientMethods[M]["result"];
/** The signal fires when the host no longer wants the answer. */
export type Handler<M extends keyof ClientMethods> = (
  params: ClientMethods[M]["params"],
  signal: AbortSignal,
) => Answer<M> | Promise<Answer<M>>;
type AnyHandler = (params: never, signal: AbortSignal, method: string) => unknown;

const APPLICATION_ERROR = -32000;

export function refusal(id: number, error: unknown): Message {
  const message = error instanceof Error ? error.message : String(error);
  const data = error instanceof Failure ? error.code : "fault";
  return { jsonrpc: "2.0", id, error: { code: APPLICATION_ERROR, message, data } };
}

export class HostPeer {
  private lastId = 0;
  private readonly awaited = new Map<number, { resolve(result: never): void; reject(error: Failure): void }>();
  private readonly serving = new Map<number, AbortController>();
  private readonly handlers = new Map<string, AnyHandler>();
  private readonly listeners = new Map<string, Set<(params: never) => void>>();

  /** `send` throws a `Failure` while there is no connection. */
  constructor(private readonly send: (message: Message) => void) {
    this.listen("abandon", ({ id }) => this.serving.get(id)?.abort());
  }

  call<M extends keyof HostMethods>(
    method: M,
    params: HostMethods[M]["params"],
    signal?: AbortSignal,
  ): Promise<HostMethods[M]["result"]> {
    return new Promise((resolve, reject) => {
      const id = ++this.lastId;
      signal?.throwIfAborted();
      this.send({ jsonrpc: "2.0", id, method, params });
      this.awaited.set(id, { resolve, reject });
      signal?.addEventListener("abort", () => {
        if (this.awaited.delete(id)) this.notify("abandon", { id });
        reject(new Failure("cancelled", "The request was cancelled."));
      });
    });
  }

  notify<N extends keyof HostNotices>(method: N, params: HostNotices[N]): void {
    this.post({ jsonrpc: "2.0", method, params });
  }

  handle<M extends keyof ClientMethods>(method: M, handler: Handler<M>): void {
    this.handlers.set(method, handler);
  }

  /** Answers every method `GROUP.…` that has no handler of its own. */
  handleGroup(group: string, handler: AnyHandler): void {
    this.handlers.set(`${group}.`, handler);
  }

  /** Returns a function that stops listening. */
  listen<N extends keyof ClientNotices>(notice: N, listener: (params: ClientNotices[N]) => void): () => void {
    const all = this.listeners.get(notice) ?? new Set();
    this.listeners.set(notice, all.add(listener));
    return () => all.delete(listener);
  }

  receive({ id, method, params, result, error }: Message): void {
    if (typeof id !== "number") {
      for (const listener of this.listeners.get(method ?? "") ?? []) listener(params as never);
    } else if (method) {
      void this.serve(id, method, params);
    } else {
      const waiter = this.awaited.get(id);
      this.awaited.delete(id);
      if (error) waiter?.reject(new Failure(error.data ?? "fault", error.message));
      else waiter?.resolve(result as never);
    }
  }

  /** Fails what was awaited and aborts what was being served. The peer can be used again afterwards. */
  disconnected(): void {
    for (const { reject } of this.awaited.values()) reject(new Failure("disconnected", "The host went away."));
    for (const request of this.serving.values()) request.abort();
    this.awaited.clear();
    this.serving.clear();
  }

  private async serve(id: number, method: string, params: unknown): Promise<void> {
    const request = new AbortController();
    this.serving.set(id, request);
    try {
      const handler = this.handlers.get(method) ?? this.handlers.get(method.slice(0, method.indexOf(".") + 1));
      if (!handler) throw new Failure("unknown_method", `The extension has no method ${method}. Reload it.`);
      const result = (await handler(params as never, request.signal, method)) ?? {};
      // After a reconnection the id would answer another host's request.
      if (!request.signal.aborted) this.send({ jsonrpc: "2.0", id, result });
    } catch (error) {
      if (!request.signal.aborted) this.post(refusal(id, error));
    }
    if (this.serving.get(id) === request) this.serving.delete(id);
  }

  private post(message: Message): void {
    try {
      this.send(message);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
    }
  }
}
