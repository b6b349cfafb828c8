// One open session. Records rebuild it; previews and events only say what is going on.
import { batch, computed, signal } from "@preact/signals";
import type {
  ContextChip,
  Draft,
  Preview,
  RecordPage,
  RunInfo,
  SessionInfo,
  SessionView,
  StepProgress,
} from "../../protocol.generated";
import { isActive } from "../../run-status";
import { host } from "../host";
import { showFailure } from "../toast";
import { draftOf, type SessionDraft } from "./draft";
import { LiveTurn } from "./live-turn";
import { RecordLog } from "./record-log";

const GAP_PAGE = 500;

export class Chat {
  readonly id: string;
  readonly info;
  readonly log: RecordLog;
  readonly draft: SessionDraft;
  readonly runs = signal<ReadonlyMap<string, RunInfo>>(new Map());
  readonly live = signal<LiveTurn>();
  readonly progress = signal<StepProgress>();
  readonly queued = signal<string[]>([]);
  readonly chips = signal<ContextChip[]>([]);
  /** Counts this panel's sends, each of which brings the end of the transcript into view. */
  readonly sends = signal(0);
  private readonly currentId = signal("");
  readonly current = computed(() => this.runs.value.get(this.currentId.value));
  readonly busy = computed(() => isActive(this.current.value));
  private readonly recordedTurns = new Set<string>();
  private filling = false;

  constructor(view: SessionView) {
    this.id = view.session.id;
    this.info = signal(view.session);
    this.log = new RecordLog(view.page.records);
    this.draft = draftOf(this.id);
    this.show(view);
  }

  /** After a reconnection, so that the scroll position stays. `before` was current when the view was asked for. */
  resume(view: SessionView, before: RunInfo | undefined): void {
    this.show(view);
    // A view says nothing of an ended run that left no record, such as a compaction whose host was killed.
    const lost = before && before.id !== view.current?.id && this.runs.peek().get(before.id);
    if (lost && isActive(lost)) this.setRun({ ...lost, status: "interrupted" });
  }

  async send(message: Draft, taken: Draft): Promise<void> {
    await this.draft.send(message, taken);
    this.sends.value++;
  }

  async loadOlder(): Promise<void> {
    const before = this.log.olderBefore;
    if (before) this.addPage(await host.call("records.page", { session: this.id, before }));
  }

  setInfo(info: SessionInfo): void {
    this.info.value = info;
    this.log.expect(info.last_seq);
    void this.fillGaps();
  }

  addPage({ records, runs }: RecordPage): void {
    batch(() => {
      for (const run of runs) this.keep(run);
      this.log.add(records);
      for (const record of records) if (record.kind === "turn") this.recordedTurns.add(record.turn);
      this.dropOutdatedPreview();
    });
    void this.fillGaps();
  }

  setRun(run: RunInfo): void {
    batch(() => {
      this.keep(run);
      if (run.started >= (this.current.peek()?.started ?? 0)) this.currentId.value = run.id;
      this.dropOutdatedPreview();
    });
  }

  addPreview(preview: Preview): void {
    if (this.isOutdated(preview)) return;
    const live = this.live.peek();
    if (live?.turn === preview.turn && !preview.restart) live.add(preview);
    else this.live.value = new LiveTurn(preview);
  }

  private show({ session, page, current, preview, queued, chips, draft }: SessionView): void {
    batch(() => {
      this.draft.reconcile(draft).catch(showFailure);
      this.live.value = undefined;
      this.queued.value = queued;
      this.chips.value = chips;
      this.addPage(page);
      this.setInfo(session);
      if (current) this.setRun(current);
      if (preview) this.addPreview(preview);
    });
  }

  /** A run that has ended stays ended, whatever news of it comes late. */
  private keep(run: RunInfo): void {
    if (this.hasEnded(run.id) && isActive(run)) return;
    this.runs.value = new Map(this.runs.peek()).set(run.id, run);
  }

  private hasEnded(id: string): boolean {
    const run = this.runs.peek().get(id);
    return run !== undefined && !isActive(run);
  }

  private isOutdated({ run, turn }: { run: string; turn: string }): boolean {
    return this.recordedTurns.has(turn) || this.hasEnded(run);
  }

  private dropOutdatedPreview(): void {
    const live = this.live.peek();
    if (live && this.isOutdated(live)) this.live.value = undefined;
  }

  private async fillGaps(): Promise<void> {
    if (this.filling) return;
    this.filling = true;
    try {
      for (let after = this.log.gapAfter; after !== undefined; after = this.log.gapAfter) {
        this.addPage(await host.call("records.page", { session: this.id, after, limit: GAP_PAGE }));
        if (this.log.gapAfter === after) break; // the session was deleted meanwhile
      }
    } catch (error) {
      showFailure(error);
    }
    this.filling = false;
  }
}
