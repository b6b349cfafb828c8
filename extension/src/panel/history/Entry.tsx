import { useState } from "preact/hooks";
import type { ListedSession, SessionInfo } from "../../protocol.generated";
import { saveFile } from "../files";
import { formatMoment } from "../format";
import { host } from "../host";
import { t } from "../i18n";
import { openChat } from "../state/open-chat";
import { waiting } from "../state/shared";
import { showFailure } from "../toast";
import { FormDialog } from "../ui/Dialog";
import { TextField } from "../ui/Field";
import { Icon } from "../ui/Icon";
import { Menu, MenuItem } from "../ui/Menu";
import { sessionId } from "../view";

export function Entry({ listed: { session, excerpt } }: { listed: ListedSession }) {
  const [dialog, setDialog] = useState<"rename" | "delete">();
  const { id, active } = session;
  const title = session.title || t("untitled");
  const waits = waiting.value.some((each) => each.session === id);
  const close = () => setDialog(undefined);
  const exportAs = (format: "markdown" | "json") => () =>
    host.call("sessions.export", { session: id, format }).then(saveFile, showFailure);
  return (
    <li class="entry">
      <button type="button" class="entry-open" aria-current={id === sessionId.value} onClick={() => openChat(id)}>
        <span class="grow">
          <span class="clip">{title}</span>
          {excerpt && <span class="excerpt muted small">{excerpt}</span>}
        </span>
        {(waits || active) && (
          <span class={`badge ${waits ? "attention" : ""}`}>{t(waits ? "status_waiting" : "status_working")}</span>
        )}
      </button>
      {!waits && !active && <time class="muted small">{formatMoment(session.updated)}</time>}
      <Menu label={t("actionsFor", title)} face={<Icon name="more" />}>
        <MenuItem icon="edit" label={t("rename")} onChoose={() => setDialog("rename")} />
        <MenuItem icon="download" label={t("exportMarkdown")} onChoose={exportAs("markdown")} />
        <MenuItem icon="code" label={t("exportJson")} onChoose={exportAs("json")} />
        <hr />
        <MenuItem icon="trash" danger label={t("delete")} onChoose={() => setDialog("delete")} />
      </Menu>
      {dialog === "rename" && <Rename session={session} onClose={close} />}
      {dialog === "delete" && (
        <FormDialog
          danger
          title={t("deleteChat")}
          action={t("delete")}
          onClose={close}
          onSubmit={() => host.call("sessions.delete", { session: id })}
        >
          <p>{t(active ? "deleteActiveChat" : "deleteChatText", title)}</p>
        </FormDialog>
      )}
    </li>
  );
}

function Rename({ session, onClose }: { session: SessionInfo; onClose(): void }) {
  const [title, setTitle] = useState(session.title);
  return (
    <FormDialog
      title={t("renameChat")}
      action={t("save")}
      onClose={onClose}
      onSubmit={() => host.call("sessions.change", { session: session.id, title })}
    >
      <TextField label={t("title")} required value={title} onChange={setTitle} />
    </FormDialog>
  );
}
