// What goes with the next message.
import type { Attachment } from "../../protocol.generated";
import { useImage } from "../chat/SessionFiles";
import { formatBytes } from "../format";
import { host } from "../host";
import { t } from "../i18n";
import { useEscape } from "../layers";
import type { Chat } from "../state/chat";
import { leftOutTab, messageTab } from "../state/tabs";
import { showFailure } from "../toast";
import { Chip } from "../ui/Chip";
import { setReadOnly } from "./AddMenu";
import { detach, uploads } from "./attach";
import { cancelPicking, picking } from "./quotes";
import { focusComposer } from "./text-box";

const QUOTE_HINT_CHARS = 400;

export function Chips({ chat }: { chat: Chat }) {
  const { tabs, quotes, attachments } = chat.draft.content.value;
  const tab = messageTab.value;
  const removing = (remove: () => unknown) => () => {
    remove();
    focusComposer(); // the button that had the focus is going
  };
  const leaveOut = (id: number): void => {
    if (id === tab?.id) leftOutTab.value = id;
    chat.draft.edit(() => ({ tabs: tabs.filter((each) => each.id !== id) }));
  };
  return (
    <div class="chips">
      {[...(tab ? [tab] : []), ...tabs.filter(({ id }) => id !== tab?.id)].map(({ id, title, url }) => (
        <Chip
          key={id}
          icon={id === tab?.id ? "globe" : "tab"}
          label={title}
          hint={url}
          onRemove={removing(() => leaveOut(id))}
        />
      ))}
      {quotes.map((quote, at) => (
        <Chip
          key={`quote ${at}`}
          icon={quote.kind === "selection" ? "quote" : "pick"}
          label={quote.text.slice(0, 80)}
          hint={quote.text.slice(0, QUOTE_HINT_CHARS)}
          onRemove={removing(() => chat.draft.edit(() => ({ quotes: quotes.toSpliced(at, 1) })))}
        />
      ))}
      {attachments.map((file) => (
        <FileChip key={file.path} session={chat.id} file={file} onRemove={removing(() => detach(chat, file))} />
      ))}
      {chat.chips.value.map(({ id, label, text }) => (
        <Chip
          key={id}
          icon="apps"
          label={label}
          hint={text.slice(0, QUOTE_HINT_CHARS)}
          onRemove={removing(() => host.call("chips.remove", { session: chat.id, id }).catch(showFailure))}
        />
      ))}
      {uploads.value.map((file, at) => (
        <Chip key={`upload ${at}`} icon="spinner" label={file.name} />
      ))}
      {picking.value && <Picking />}
      {chat.info.value.read_only && (
        <Chip
          icon="eye"
          label={t("readOnly")}
          hint={t("readOnlyHint")}
          onRemove={removing(() => setReadOnly(chat, false))}
        />
      )}
    </div>
  );
}

function FileChip({ session, file, onRemove }: { session: string; file: Attachment; onRemove(): void }) {
  const thumbnail = useImage(session, file.media_type.startsWith("image/") ? file.path : undefined) ?? undefined;
  const hint = `${file.name} · ${formatBytes(file.size)}`;
  return <Chip icon="file" label={file.name} hint={hint} thumbnail={thumbnail} onRemove={onRemove} />;
}

function Picking() {
  useEscape(cancelPicking);
  return <Chip icon="pick" label={t("picking")} onRemove={cancelPicking} />;
}
