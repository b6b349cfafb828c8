// All the frames of one document. Each sits in its anchor, or else out of sight.
import { signal } from "@preact/signals";
import type { AppMount } from "../../protocol.generated";
import { Failure, type HostPeer } from "../../rpc";
import { Frame } from "./frame";
import { DEFAULT_HEIGHT } from "./height";
import { darkness } from "./surroundings";

const SETTLE_MS = 500;

export class Stage {
  readonly frames = signal<ReadonlyMap<string, Frame>>(new Map());
  // `display: none` slows a frame's timers. `visibility: hidden` does not, and gives a starting page a size.
  private readonly awake = holder(`position: fixed; inset: 0 0 auto; height: ${DEFAULT_HEIGHT}px; visibility: hidden`);
  private readonly asleep = holder("display: none");
  private port?: string;

  constructor(private readonly host: HostPeer) {
    host.listen("apps.tell", (message) => this.frame(message.instance)?.tell(message));
    host.listen("apps.context", ({ instance, context }) => this.frame(instance)?.refresh(context));
    host.handle("apps.ask", async (message, abort) => {
      const frame = this.frame(message.instance);
      if (!frame) throw new Failure("gone", "The page has closed.");
      return { result: { ...(await frame.ask(message, abort)) } };
    });
    darkness.addEventListener("change", () => {
      for (const frame of this.frames.peek().values()) frame.refresh();
    });
  }

  mount(mount: AppMount): void {
    this.confineFrames(new URL(mount.url).port);
    const frame = new Frame(this.host, mount, () => {
      // A moment's grace, in which an anchor can take it before it loses its size.
      setTimeout(() => frame.element.parentNode === this.awake && this.hide(frame), SETTLE_MS);
    });
    frame.moveTo(this.awake);
    this.frames.value = new Map(this.frames.peek()).set(mount.instance, frame);
  }

  unmount(instance: string): void {
    const frames = new Map(this.frames.peek());
    frames.get(instance)?.close();
    frames.delete(instance);
    this.frames.value = frames;
  }

  clear(): void {
    for (const instance of this.frames.peek().keys()) this.unmount(instance);
  }

  /** Returns a function that hides the frame again. Call that before the anchor leaves the document. */
  show(frame: Frame, anchor: HTMLElement): () => void {
    frame.moveTo(anchor);
    return () => {
      if (frame.element.parentNode === anchor) this.hide(frame);
    };
  }

  private hide(frame: Frame): void {
    frame.moveTo(frame.mount.retained ? this.awake : this.asleep);
  }

  private frame(instance: string): Frame | undefined {
    return this.frames.peek().get(instance);
  }

  /** The manifest must allow every port, which would let a page navigate itself to the user's own `myapp.localhost`. */
  private confineFrames(port: string): void {
    if (this.port === port) return;
    if (this.port) location.reload(); // a new host found its port taken, and a policy can only be narrowed
    this.port = port;
    const policy = { httpEquiv: "Content-Security-Policy", content: `frame-src http://*.localhost:${port}` };
    document.head.append(Object.assign(document.createElement("meta"), policy));
  }
}

function holder(style: string): HTMLElement {
  const element = document.body.appendChild(document.createElement("div"));
  element.style.cssText = `${style}; pointer-events: none`;
  element.inert = true;
  return element;
}
