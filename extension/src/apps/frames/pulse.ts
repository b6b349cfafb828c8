// The document's end of the line to a page's prelude.
import { LEFT, type Pulse } from "../guest/signals";

const BEAT_MS = 1_000;
// Counted, not timed, so that a machine's sleep is no crash.
const MOST_MISSED_BEATS = 12;
const GESTURE_MS = 3_000;

export class PulseLine {
  private readonly timer = setInterval(() => this.beat(), BEAT_MS);
  private readonly waiting: ((pulse: Pulse) => void)[] = [];
  private missed = 0;
  private readonly spentClicks = new Map<string, number>();

  constructor(
    private readonly port: MessagePort,
    private readonly onEnd: (cause: "navigated" | "crashed") => void,
  ) {
    port.onmessage = ({ data }: MessageEvent<Pulse | typeof LEFT>) => {
      this.missed = 0;
      if (data === LEFT) onEnd("navigated");
      else this.waiting.shift()?.(data);
    };
  }

  /** Whether the user has just clicked in the page. One click is good for one request of each kind. */
  async takeGesture(method: string): Promise<boolean> {
    const { clicks, sinceClick } = await this.poke();
    const fresh = clicks > (this.spentClicks.get(method) ?? 0) && sinceClick < GESTURE_MS;
    this.spentClicks.set(method, clicks);
    return fresh && navigator.userActivation.isActive;
  }

  close(): void {
    clearInterval(this.timer);
    this.port.close();
  }

  private beat(): void {
    if (++this.missed > MOST_MISSED_BEATS) this.onEnd("crashed");
    else void this.poke();
  }

  private poke(): Promise<Pulse> {
    this.port.postMessage(null);
    return new Promise((resolve) => this.waiting.push(resolve));
  }
}
