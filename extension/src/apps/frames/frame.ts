// One instance of a page: its iframe, and the bridge to it.
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import type { AppBridge, McpUiHostContext } from "@modelcontextprotocol/ext-apps/app-bridge";
import { signal } from "@preact/signals";
import type { AppMessage, AppMount, AppReport } from "../../protocol.generated";
import type { HostPeer } from "../../rpc";
import { PRELUDE } from "../guest/signals";
import { askPage, type BridgeOwner, openBridge } from "./bridge";
import { DEFAULT_HEIGHT, heightFollower, MOST_HEIGHT } from "./height";
import { PulseLine } from "./pulse";
import { surroundings } from "./surroundings";

const MOST_MESSAGES_A_SECOND = 1_000;
const MOST_LOG_LINES = 100;
const MOST_LOG_CHARS = 2_000;
const NEEDS_GESTURE = ["ui/message", "ui/open-link", "ui/request-display-mode"];

export class Frame implements BridgeOwner {
  /** Holds the iframe in a shadow root, which keeps it out of `parent.frames` and so out of other pages' reach. */
  element = document.createElement("div");
  readonly height = signal(DEFAULT_HEIGHT);
  readonly logs = signal<string[]>([]);
  private readonly iframe = document.createElement("iframe");
  private readonly origin: string;
  private readonly followHeight = heightFollower();
  private readonly sizing = new ResizeObserver(() => this.refresh());
  private readonly transport: Transport;
  private pulse?: PulseLine;
  private opening?: Promise<unknown>;
  private bridge?: AppBridge;
  private fromHost: McpUiHostContext = {};
  private second = { began: 0, messages: 0 };
  private ended = false;
  private closed = false;

  constructor(
    private readonly host: HostPeer,
    readonly mount: AppMount,
    private readonly onInitialized: () => void,
  ) {
    const { url, title, sandbox, allow } = mount;
    this.origin = sandbox.includes("allow-same-origin") ? new URL(url).origin : "null";
    this.iframe.setAttribute("sandbox", sandbox);
    Object.assign(this.iframe, { allow, title, referrerPolicy: "no-referrer", src: url });
    this.iframe.style.cssText = "display: block; width: 100%; height: 100%; border: 0";
    this.transport = {
      start: async () => {},
      send: async (message) => this.iframe.contentWindow?.postMessage(message, this.origin.replace(/^null$/, "*")),
      close: async () => this.transport.onclose?.(),
    };
    addEventListener("message", this.hear);
  }

  /** The iframe moves to a new holder: `append` would reload it, and so would moving its holder in Firefox. */
  moveTo(parent: HTMLElement): void {
    if (this.closed) return;
    const left = this.element;
    this.element = parent.appendChild(document.createElement("div"));
    this.element.className = "app-frame";
    this.element.style.height = "100%";
    const root = this.element.attachShadow({ mode: "open" });
    if (this.iframe.isConnected) root.moveBefore(this.iframe, null);
    else root.append(this.iframe);
    left.remove();
    this.sizing.disconnect();
    this.sizing.observe(this.element);
  }

  close(): void {
    this.closed = true;
    this.stopListening();
    this.sizing.disconnect();
    void this.bridge?.close();
    this.element.remove();
  }

  /** Tells the page what has changed around it. Its own height is never among that, so that it cannot chase it. */
  refresh(fromHost: McpUiHostContext = {}): void {
    Object.assign(this.fromHost, fromHost);
    this.bridge?.setHostContext(this.context());
  }

  tell({ method, params }: AppMessage): void {
    void this.bridge?.notification({ method, params });
  }

  async ask(message: AppMessage, abort: AbortSignal): Promise<object> {
    return this.bridge ? askPage(this.bridge, message, abort) : {};
  }

  async request(method: string, params: object | undefined, abort: AbortSignal): Promise<object> {
    const gesture = NEEDS_GESTURE.includes(method) && (await this.pulse?.takeGesture(method));
    const message = { instance: this.mount.instance, method, params: { ...params }, gesture };
    return (await this.host.call("apps.request", message, abort)).result;
  }

  report(event: AppReport["event"]): void {
    this.host.notify("apps.report", { instance: this.mount.instance, event });
    if (event === "initialized") this.onInitialized();
  }

  resize(height: number): void {
    if (this.fromHost.displayMode !== "fullscreen") this.height.value = this.followHeight(height);
  }

  log(line: string): void {
    this.logs.value = [...this.logs.value, line.slice(0, MOST_LOG_CHARS)].slice(-MOST_LOG_LINES);
  }

  private context(): McpUiHostContext {
    const width = this.element.clientWidth || document.documentElement.clientWidth;
    const maxHeight = (this.fromHost.displayMode === "fullscreen" && this.element.clientHeight) || MOST_HEIGHT;
    return { ...surroundings(), ...this.fromHost, containerDimensions: { width, maxHeight } };
  }

  private readonly hear = ({ source, origin, data, ports: [port], timeStamp }: MessageEvent): void => {
    if (!source || source !== this.iframe.contentWindow) return;
    if (timeStamp - this.second.began > 1_000) this.second = { began: timeStamp, messages: 0 };
    if (origin !== this.origin) this.end("navigated");
    else if (++this.second.messages > MOST_MESSAGES_A_SECOND) this.end("flooded");
    else if (data === PRELUDE && port) this.pulse ??= new PulseLine(port, (cause) => this.end(cause));
    else if (data?.jsonrpc === "2.0") this.deliver(data);
  };

  private deliver(message: JSONRPCMessage): void {
    if ("method" in message && message.method === "ui/initialize")
      this.opening ??= this.open(message.params?.appCapabilities);
    // If the host refuses the greeting, it is already closing this frame.
    this.opening?.then(
      () => this.ended || this.transport.onmessage?.(message),
      () => {},
    );
  }

  /** What the host answers depends on what the page can do, so the bridge is made once the page has said that. */
  private async open(capabilities: unknown): Promise<void> {
    const greeting = { instance: this.mount.instance, capabilities: { ...(capabilities as object) } };
    const welcome = await this.host.call("apps.greet", greeting);
    this.fromHost = { ...welcome.context, ...this.fromHost };
    this.bridge = await openBridge(this.transport, welcome, this.context(), this);
  }

  private end(cause: AppReport["event"]): void {
    this.stopListening();
    this.report(cause);
  }

  private stopListening(): void {
    this.ended = true;
    removeEventListener("message", this.hear);
    this.pulse?.close();
  }
}
