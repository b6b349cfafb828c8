// Which session is on screen, and the routing of the host's notices to it.
import { batch, signal } from "@preact/signals";
import type { OpenSessionInput } from "../../protocol.generated";
import { host, onConnected } from "../host";
import { showFailure } from "../toast";
import { sessionId, showChat } from "../view";
import { Chat } from "./chat";

export const chat = signal<Chat>();
let opening: AbortController | undefined;

/** Shows that session, or with none the new chat. A run that is going on is left to go on. */
export async function openChat(session?: string): Promise<void> {
  try {
    await load(session ? { session } : { new: true });
    showChat();
  } catch (error) {
    showFailure(error);
  }
}

/** A later choice withdraws an earlier one, so a slow read cannot replace the newer view. */
async function load(which: OpenSessionInput): Promise<void> {
  opening?.abort();
  opening = new AbortController();
  const before = chat.peek()?.current.peek();
  const view = await host.call("sessions.open", which, opening.signal);
  const shown = chat.peek();
  if (shown?.id === view.session.id) return shown.resume(view, before);
  batch(() => {
    chat.value = new Chat(view);
    sessionId.value = view.session.id;
  });
}

function ifShown(session: string): Chat | undefined {
  return sessionId.peek() === session ? chat.peek() : undefined;
}

onConnected(() => load({ session: sessionId.peek() || null }));

host.listen("records.saved", (page) => ifShown(page.session)?.addPage(page));
host.listen("run.changed", (run) => ifShown(run.session)?.setRun(run));
host.listen("run.preview", (preview) => ifShown(preview.session)?.addPreview(preview));
host.listen("sessions.changed", (info) => ifShown(info.id)?.setInfo(info));
host.listen("run.progress", (progress) => {
  const shown = ifShown(progress.session);
  if (shown) shown.progress.value = progress;
});
host.listen("run.queued", ({ session, texts }) => {
  const shown = ifShown(session);
  if (shown) shown.queued.value = texts;
});
host.listen("chips.changed", ({ session, chips }) => {
  const shown = ifShown(session);
  if (shown) shown.chips.value = chips;
});
host.listen("sessions.deleted", ({ session }) => {
  if (ifShown(session)) load({}).catch(showFailure);
});
