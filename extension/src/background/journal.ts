// Each used tab's console and network logs. They outlast a run for a while, so that the chat's next one can read them.
import type { LogEntry, LogQuery } from "../protocol.generated";
import { forgetSecrets } from "./secrets";
import { onUnwatch, onWatch, ownerOf } from "./watch";

const MOST_ENTRIES = 1_000;
const KEPT_MS = 10 * 60_000;
export const LONGEST_ENTRY = 8_000;

export class Log {
  readonly entries: LogEntry[] = [];
  dropped = 0;
  since: number | null = null;
  resumed: number | null = null;

  start(): void {
    if (this.since === null) this.since = Date.now();
    else this.resumed = Date.now();
  }

  /** Chatter makes room before errors do. */
  add(entry: LogEntry): void {
    this.entries.push(entry);
    if (this.entries.length <= MOST_ENTRIES) return;
    const chatter = this.entries.findIndex(({ level }) => level !== "error");
    this.entries.splice(chatter >= 0 && chatter < MOST_ENTRIES / 2 ? chatter : 0, 1);
    this.dropped++;
  }
}

interface Journal extends Record<LogQuery["kind"], Log> {
  session: string | undefined;
  expiry?: ReturnType<typeof setTimeout>;
}

const journals = new Map<number, Journal>();

export function logOf(tab: number, kind: LogQuery["kind"]): Log {
  return journals.get(tab)?.[kind] ?? new Log();
}

function forget(tab: number): void {
  clearTimeout(journals.get(tab)?.expiry);
  journals.delete(tab);
  forgetSecrets(tab);
}

onWatch((tab) => {
  const session = ownerOf(tab)?.session;
  const earlier = journals.get(tab);
  clearTimeout(earlier?.expiry);
  const journal =
    earlier && earlier.session === session ? earlier : { session, console: new Log(), network: new Log() };
  journals.set(tab, journal);
  onUnwatch(tab, () => Object.assign(journal, { expiry: setTimeout(forget, KEPT_MS, tab) }));
});
