import { signal } from "@preact/signals";
import type { Preview } from "../../protocol.generated";

/** The turn that is streaming. Pieces are shown once a frame, however fast they come. */
export class LiveTurn {
  readonly run: string;
  readonly turn: string;
  readonly thinking = signal("");
  readonly hasThinking = signal(false);
  readonly hasText = signal(false);
  /** `settled` only grows, so a reader takes just the pieces that it has not seen. */
  readonly html = signal<{ settled: readonly string[]; tail: string }>({ settled: [], tail: "" });
  private readonly settled: string[] = [];
  private tail = "";
  private thought = "";
  private frame = 0;

  constructor(first: Preview) {
    this.run = first.run;
    this.turn = first.turn;
    this.add(first);
    this.publish();
  }

  add({ thinking, settled, tail }: Preview): void {
    this.thought += thinking;
    if (settled) this.settled.push(settled);
    this.tail = tail;
    this.frame ||= requestAnimationFrame(() => this.publish());
  }

  private publish(): void {
    this.frame = 0;
    this.thinking.value = this.thought;
    this.hasThinking.value = this.thought !== "";
    this.hasText.value = Boolean(this.settled.length || this.tail);
    this.html.value = { settled: this.settled, tail: this.tail };
  }
}
