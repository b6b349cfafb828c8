// A session's unsent message. The host keeps it, and it is cleared only when its send is accepted.
import { signal } from "@preact/signals";
import type { Draft } from "../../protocol.generated";
import { Failure } from "../../rpc";
import { host } from "../host";
import { showFailure } from "../toast";

export const EMPTY_DRAFT: Draft = { text: "", tab: null, tabs: [], quotes: [], attachments: [] };

/** One for each session, so that a send or an upload that outlasts a switch of chat ends in the draft on screen. */
const drafts = new Map<string, SessionDraft>();

export function draftOf(session: string): SessionDraft {
  const draft = drafts.get(session) ?? new SessionDraft(session);
  drafts.set(session, draft);
  return draft;
}

host.listen("drafts.changed", ({ session, draft }) => drafts.get(session)?.adopt(draft));

export class SessionDraft {
  readonly content = signal(EMPTY_DRAFT);
  readonly sending = signal(false);
  /** A send whose answer was lost. It keeps its id, so that sending it again cannot run it twice. */
  private doubtful: { id: string; message: Draft; taken: Draft } | undefined;
  private unsaved = false;

  constructor(private readonly session: string) {}

  edit(change: (draft: Draft) => Partial<Draft>): void {
    const draft = this.content.peek();
    this.content.value = { ...draft, ...change(draft) };
    void this.save();
  }

  /** Takes what another panel saved, unless this one holds something newer. */
  adopt(saved: Draft): void {
    if (!this.unsaved && !this.sending.peek()) this.content.value = saved;
  }

  /** `taken` is the part of the draft that the message was made of. */
  async send(message: Draft, taken: Draft): Promise<void> {
    const same = JSON.stringify(this.doubtful?.message) === JSON.stringify(message);
    const id = (same && this.doubtful?.id) || crypto.randomUUID();
    this.sending.value = true;
    this.doubtful = undefined;
    try {
      await host.call("chat.send", { session: this.session, id, draft: message });
      this.clear(taken);
    } catch (error) {
      if (error instanceof Failure && error.code === "disconnected") this.doubtful = { id, message, taken };
      throw error;
    } finally {
      this.sending.value = false;
      if (this.unsaved) void this.save();
    }
  }

  /** On opening or reconnecting: asks what became of a doubtful send, and never sends it again by itself. */
  async reconcile(saved: Draft): Promise<void> {
    if (this.doubtful) {
      const { id, taken } = this.doubtful;
      const { run } = await host.call("chat.accepted", { session: this.session, id });
      if (run) {
        this.doubtful = undefined;
        this.clear(taken);
      }
    } else if (this.unsaved) await this.save();
    else this.adopt(saved);
  }

  /** Keeps what was added while the send was on its way. */
  clear(taken: Draft): void {
    this.edit(({ text, tabs, quotes, attachments }) => ({
      text: text.startsWith(taken.text) ? text.slice(taken.text.length) : text,
      tabs: tabs.filter((tab) => !taken.tabs.includes(tab)),
      quotes: quotes.filter((quote) => !taken.quotes.includes(quote)),
      attachments: attachments.filter((file) => !taken.attachments.includes(file)),
    }));
  }

  /** At once and not after a pause, since the panel can be closed at any moment. */
  private async save(): Promise<void> {
    this.unsaved = true;
    if (this.sending.peek()) return; // the host would keep words that it has just accepted
    const draft = this.content.peek();
    try {
      await host.call("drafts.save", { session: this.session, draft });
      if (draft === this.content.peek()) this.unsaved = false;
    } catch (error) {
      showFailure(error);
    }
  }
}
