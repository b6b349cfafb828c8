import { useRef, useState } from "preact/hooks";
import { AppLauncher } from "../../apps/slots";
import { host } from "../host";
import { t } from "../i18n";
import type { Chat } from "../state/chat";
import { EMPTY_DRAFT } from "../state/draft";
import { reply, waiting } from "../state/shared";
import { messageTab } from "../state/tabs";
import { showFailure } from "../toast";
import { Icon } from "../ui/Icon";
import { callsWorkflow } from "../workflows/calling";
import { AddMenu } from "./AddMenu";
import { attachFiles, uploads } from "./attach";
import { Chips } from "./Chips";
import { ContextRing } from "./ContextRing";
import { EffortMenu, ModelMenu } from "./ModelMenus";
import { useSlashMenu } from "./slash";
import { COMPOSER_ID, focusComposer, isSendKey, useAutoHeight } from "./text-box";

export function Composer({ chat }: { chat: Chat }) {
  const box = useRef<HTMLTextAreaElement>(null);
  const underWay = useRef(false);
  const [dropping, setDropping] = useState(false);
  const draft = chat.draft.content.value;
  const setText = (text: string) => chat.draft.edit(() => ({ text }));
  const slash = useSlashMenu(draft.text, setText);
  useAutoHeight(box, draft.text);

  const question = waiting.value.find(({ session, ask }) => session === chat.id && ask.kind === "question");
  const written = draft.text.trim() !== "" || (!question && draft.quotes.length + draft.attachments.length > 0);
  const ready = written && !chat.draft.sending.value && !uploads.value.length;
  const send = (): void => {
    if (!ready || underWay.current) return;
    underWay.current = true;
    focusComposer();
    const tab = messageTab.value ?? null;
    const message = () => chat.send({ ...draft, tab, tabs: draft.tabs.filter(({ id }) => id !== tab?.id) }, draft);
    const clearText = () => chat.draft.clear({ ...EMPTY_DRAFT, text: draft.text });
    const command = () => callsWorkflow(draft.text).then((calls) => (calls ? clearText() : message()));
    const sent = question
      ? reply(question, draft.text.trim()).then(clearText)
      : (draft.text.startsWith("/") ? command : message)();
    void sent.catch(showFailure).then(() => (underWay.current = false));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (slash.takes(event) || !isSendKey(event)) return;
    event.preventDefault();
    send();
  };
  const takeFiles = (event: Event, data: DataTransfer | null): void => {
    setDropping(false);
    // Office programs copy text along with a picture of it, and the text is what was meant.
    if (!data?.files.length || (event.type === "paste" && data.types.includes("text/rtf"))) return;
    event.preventDefault();
    void attachFiles(chat, [...data.files]);
  };
  const onDragOver = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDropping(true);
  };
  const hint = question ? "hintAnswer" : chat.busy.value ? "hintSteer" : "hintAsk";
  return (
    <fieldset
      class={`composer ${dropping ? "dropping" : ""}`}
      onDragOver={onDragOver}
      onDragLeave={() => setDropping(false)}
      onDrop={(event) => takeFiles(event, event.dataTransfer)}
    >
      {slash.list}
      <Chips chat={chat} />
      <textarea
        ref={box}
        id={COMPOSER_ID}
        aria-label={t("message")}
        placeholder={t(hint)}
        rows={1}
        dir="auto"
        value={draft.text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={onKeyDown}
        onPaste={(event) => takeFiles(event, event.clipboardData)}
        {...slash.attributes}
      />
      <div class="composer-bar">
        <AddMenu chat={chat} />
        <AppLauncher />
        <ModelMenu />
        <EffortMenu />
        <span class="grow" />
        <ContextRing chat={chat} />
        {chat.busy.value && <Stop chat={chat} quiet={written} />}
        {(written || !chat.busy.value) && (
          <button type="button" class="send" aria-label={t("send")} title={t("send")} disabled={!ready} onClick={send}>
            <Icon name="send" />
          </button>
        )}
      </div>
    </fieldset>
  );
}

function Stop({ chat, quiet }: { chat: Chat; quiet: boolean }) {
  // It appears where Send was, so the second half of a double click on Send must not count.
  const stop = (event: MouseEvent): void => {
    if (event.detail > 1) return;
    focusComposer();
    host.call("chat.cancel", { session: chat.id }).catch(showFailure);
  };
  return (
    <button
      type="button"
      class={`send stop ${quiet ? "quiet" : ""}`}
      aria-label={t("stop")}
      title={t("stop")}
      disabled={chat.current.value?.status === "cancelling"}
      onClick={stop}
    >
      <Icon name="stop" />
    </button>
  );
}
