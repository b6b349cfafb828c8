// What the user sent.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Enclosure, UserRecord } from "../../protocol.generated";
import { focusComposer, isSendKey, useAutoHeight } from "../composer/text-box";
import { t } from "../i18n";
import { useEscape } from "../layers";
import type { Chat } from "../state/chat";
import { EMPTY_DRAFT } from "../state/draft";
import { messageTab } from "../state/tabs";
import { IconButton } from "../ui/Button";
import { Chip } from "../ui/Chip";
import { CopyButton } from "../ui/Copy";
import { Form } from "../ui/Form";
import type { IconName } from "../ui/Icon";
import { Thumbnail } from "./SessionFiles";

const ICONS: Record<Enclosure["kind"], IconName> = {
  page: "globe",
  tab: "tab",
  selection: "quote",
  element: "pick",
  file: "file",
  app: "apps",
};

export function Message({ chat, record, editable }: { chat: Chat; record: UserRecord; editable: boolean }) {
  const [editing, setEditing] = useState(false);
  if (editing) return <Editor chat={chat} record={record} onClose={() => setEditing(false)} />;
  const { text, enclosures } = record;
  return (
    <div class="message">
      {record.app && <p class="muted small">{t("sentByApp", record.app)}</p>}
      {enclosures.length > 0 && (
        <div class="enclosures">
          {enclosures.map((enclosure, at) => (
            <Enclosed key={at} session={chat.id} enclosure={enclosure} />
          ))}
        </div>
      )}
      {text && (
        <div class="message-line">
          <div class="reveal">
            {editable ? (
              <IconButton small icon="edit" label={t("editMessage")} onClick={() => setEditing(true)} />
            ) : (
              <CopyButton text={() => text} label={t("copyMessage")} />
            )}
          </div>
          <Bubble text={text} />
        </div>
      )}
    </div>
  );
}

/** A message that has no record yet. */
export function PendingMessage({ text, note }: { text: string; note?: string }) {
  return (
    <div class="message">
      {text && <Bubble text={text} />}
      {note && <p class="muted small">{note}</p>}
    </div>
  );
}

function Bubble({ text }: { text: string }) {
  return (
    <p class="bubble" dir="auto">
      <span class="unseen">{t("youSaid")} </span>
      {text}
    </p>
  );
}

function Enclosed({
  session,
  enclosure: { kind, label, url, images, error },
}: {
  session: string;
  enclosure: Enclosure;
}) {
  if (kind === "file" && images[0]) return <Thumbnail session={session} path={images[0].path} label={label} />;
  if (error) return <Chip icon="alert" label={t("notRead", label)} hint={error} />;
  return <Chip icon={ICONS[kind]} label={label} hint={url || label} />;
}

/** History only grows: the edited text goes as a new message. */
function Editor({ chat, record, onClose }: { chat: Chat; record: UserRecord; onClose(): void }) {
  const [text, setText] = useState(record.text);
  const box = useRef<HTMLTextAreaElement>(null);
  useAutoHeight(box, text);
  useEscape(onClose);
  useLayoutEffect(() => {
    box.current?.focus();
    return focusComposer;
  }, []);
  const hadPage = record.enclosures.some(({ kind, url }) => kind === "page" && url === messageTab.value?.url);
  const message = { ...EMPTY_DRAFT, text, tab: (hadPage && messageTab.value) || null };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (!isSendKey(event)) return;
    event.preventDefault();
    box.current?.form?.requestSubmit();
  };
  return (
    <Form action={t("sendAsNew")} onSubmit={() => chat.send(message, EMPTY_DRAFT).then(onClose)} onCancel={onClose}>
      <textarea
        ref={box}
        class="input editor"
        aria-label={t("editedText")}
        rows={2}
        required
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
    </Form>
  );
}
