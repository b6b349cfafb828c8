// The loaded part of a session's records: always one unbroken stretch, in whatever order they arrived.
import { signal } from "@preact/signals";
import type { RecordPage } from "../../protocol.generated";

export type ChatRecord = RecordPage["records"][number];

export class RecordLog {
  readonly records = signal<ChatRecord[]>([]);
  /** Those that came before their neighbours. */
  private readonly early = new Map<number, ChatRecord>();
  private first: number;
  private last: number;
  private newestKnown = 0;

  constructor(newest: ChatRecord[]) {
    this.first = newest[0]?.seq ?? 1;
    this.last = this.first - 1;
    this.add(newest);
  }

  /** The number that older records come before, if there are any. */
  get olderBefore(): number | undefined {
    return this.first > 1 ? this.first : undefined;
  }

  /** The number that a gap comes after, if there is one. */
  get gapAfter(): number | undefined {
    return this.newestKnown > this.last ? this.last : undefined;
  }

  expect(seq: number): void {
    this.newestKnown = Math.max(this.newestKnown, seq);
  }

  add(records: ChatRecord[]): void {
    for (const record of records) {
      this.expect(record.seq);
      if (record.seq < this.first || record.seq > this.last) this.early.set(record.seq, record);
    }
    const older = this.takeStretch(this.first, -1).reverse();
    const newer = this.takeStretch(this.last, 1);
    this.first -= older.length;
    this.last += newer.length;
    if (older.length || newer.length) this.records.value = [...older, ...this.records.peek(), ...newer];
  }

  private takeStretch(from: number, step: 1 | -1): ChatRecord[] {
    const taken: ChatRecord[] = [];
    for (let next = this.early.get(from + step); next; next = this.early.get(next.seq + step)) {
      this.early.delete(next.seq);
      taken.push(next);
    }
    return taken;
  }
}
