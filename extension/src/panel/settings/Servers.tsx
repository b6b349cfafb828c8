// What is typed here goes to the host. Only a name, a state and a program or origin come back.
import { useEffect, useState } from "preact/hooks";
import type { ServerAction, ServerView } from "../../protocol.generated";
import { host, useHostQuery } from "../host";
import { counted, t } from "../i18n";
import { showFailure } from "../toast";
import { Button, IconButton } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { Switch, TextField } from "../ui/Field";
import { RemoveButton } from "../ui/RemoveButton";
import { Group, Row, Rows } from "../ui/Rows";

export function Servers() {
  const [list, setList] = useHostQuery("servers.list", {});
  const [dialog, setDialog] = useState<"add" | "import">();
  useEffect(() => host.listen("servers.changed", setList), []);
  const close = () => setDialog(undefined);
  return (
    <Group hint={t("serversHint")}>
      <Rows>
        {list?.servers.map((server) => (
          <Server key={server.name} server={server} />
        ))}
      </Rows>
      <div class="actions">
        <Button icon="plus" onClick={() => setDialog("add")}>
          {t("addServer")}
        </Button>
        <Button icon="code" onClick={() => setDialog("import")}>
          {t("importServers")}
        </Button>
      </div>
      {dialog === "add" && <NewServer onClose={close} />}
      {dialog === "import" && <PastedServers onClose={close} />}
    </Group>
  );
}

function Server({ server: { name, where, state, problem, tools } }: { server: ServerView }) {
  const act = (action: ServerAction["action"]) => host.call("servers.act", { name, action });
  const connect = () => act("connect").catch(showFailure);
  const status = state === "ready" || state === "idle" ? counted("serverTools", tools) : t(`server_${state}`);
  return (
    <Row icon={problem ? "alert" : "plug"} title={name} detail={problem || `${where} · ${status}`}>
      {state === "sign_in" && <Button onClick={connect}>{t("serverSignIn")}</Button>}
      {state === "failed" && <IconButton icon="retry" label={t("serverRetry", name)} onClick={connect} />}
      <RemoveButton name={name} warning={t("removeServerText")} onRemove={() => act("remove")} />
      <Switch label={name} on={state !== "off"} onChange={(on) => act(on ? "on" : "off").catch(showFailure)} />
    </Row>
  );
}

function NewServer({ onClose }: { onClose(): void }) {
  const [name, setName] = useState("");
  const [target, setTarget] = useState("");
  const [values, setValues] = useState("");
  const isUrl = /^\s*\w+:\/\//.test(target);
  return (
    <FormDialog
      title={t("addServer")}
      action={t("save")}
      onClose={onClose}
      onSubmit={() => host.call("servers.add", { name, target, values })}
    >
      <TextField label={t("name")} required placeholder="notes" value={name} onChange={setName} />
      <TextField label={t("serverTarget")} hint={t("serverTargetHint")} required value={target} onChange={setTarget} />
      <TextField
        label={t(isUrl ? "serverHeaders" : "serverVariables")}
        rows={2}
        placeholder={isUrl ? "Authorization: Bearer …" : "NAME=value"}
        value={values}
        onChange={setValues}
      />
    </FormDialog>
  );
}

function PastedServers({ onClose }: { onClose(): void }) {
  const [text, setText] = useState("");
  return (
    <FormDialog
      title={t("importServers")}
      action={t("save")}
      onClose={onClose}
      onSubmit={() => host.call("servers.import", { text })}
    >
      <TextField
        label="JSON"
        hint={t("serverTargetHint")}
        required
        rows={8}
        placeholder='{"mcpServers": {…}}'
        value={text}
        onChange={setText}
      />
    </FormDialog>
  );
}
