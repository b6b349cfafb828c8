// Adds files to a draft. They go to the host at once, so that they outlast the panel.
import { signal } from "@preact/signals";
import type { Attachment } from "../../protocol.generated";
import { base64Of } from "../files";
import { formatBytes } from "../format";
import { host } from "../host";
import { t } from "../i18n";
import type { Chat } from "../state/chat";
import { showFailure } from "../toast";

// The host's limits, known here so that a huge file is refused before it is read.
const MOST_FILE_BYTES = 32 << 20;
const MOST_FILES = 20;

export const uploads = signal<File[]>([]);

export async function attachFiles(chat: Chat, files: File[]): Promise<void> {
  if (chat.draft.content.peek().attachments.length + uploads.peek().length + files.length > MOST_FILES) {
    return showFailure(t("tooManyFiles", MOST_FILES));
  }
  uploads.value = [...uploads.peek(), ...files];
  for (const file of files) {
    await attach(chat, file).catch(showFailure);
    uploads.value = uploads.peek().filter((each) => each !== file);
  }
}

async function attach(chat: Chat, file: File): Promise<void> {
  if (file.size > MOST_FILE_BYTES) throw new Error(t("fileTooLarge", file.name, formatBytes(MOST_FILE_BYTES)));
  const saved = await host.call("attachments.add", { session: chat.id, name: file.name, data: await base64Of(file) });
  chat.draft.edit(({ attachments }) => ({ attachments: [...attachments, saved] }));
}

export function detach(chat: Chat, { path }: Attachment): void {
  chat.draft.edit(({ attachments }) => ({ attachments: attachments.filter((each) => each.path !== path) }));
  host.call("attachments.remove", { session: chat.id, path }).catch(showFailure);
}
