import { useState } from "preact/hooks";
import type { ModelConnection } from "../../protocol.generated";
import { host } from "../host";
import { t } from "../i18n";
import { chooseModel, models, setModels } from "../state/shared";
import { siteOf } from "../state/tabs";
import { Button } from "../ui/Button";
import { Dialog, FormDialog } from "../ui/Dialog";
import { Icon } from "../ui/Icon";
import { Menu, MenuItem } from "../ui/Menu";
import { Notice } from "../ui/Notice";
import { Group, Row, Rows } from "../ui/Rows";
import { ModelForm } from "./ModelForm";

export function Models() {
  const [adding, setAdding] = useState(false);
  if (!models.value) return null;
  const { connections, in_use } = models.value;
  if (!connections.length) return <ModelForm />;
  return (
    <Group hint={t("modelsHint")}>
      {!in_use && <Notice>{t("chooseAgain")}</Notice>}
      <Rows>
        {connections.map((connection) => (
          <Connection key={connection.name} connection={connection} inUse={connection.name === in_use} />
        ))}
      </Rows>
      <Button icon="plus" onClick={() => setAdding(true)}>
        {t("addModel")}
      </Button>
      {adding && (
        <Dialog title={t("addModel")} onClose={() => setAdding(false)}>
          <ModelForm onDone={() => setAdding(false)} />
        </Dialog>
      )}
    </Group>
  );
}

function Connection({ connection, inUse }: { connection: ModelConnection; inUse: boolean }) {
  const { name, model, url } = connection;
  const [dialog, setDialog] = useState<"edit" | "remove">();
  const close = () => setDialog(undefined);
  return (
    <Row title={name} detail={model === name ? siteOf(url) : `${model} · ${siteOf(url)}`}>
      {inUse && <span class="badge">{t("inUse")}</span>}
      <Menu label={t("actionsFor", name)} face={<Icon name="more" />}>
        <MenuItem icon="check" label={t("useModel")} disabled={inUse} onChoose={() => chooseModel(name)} />
        <MenuItem icon="edit" label={t("edit")} onChoose={() => setDialog("edit")} />
        <MenuItem icon="trash" danger label={t("remove")} onChoose={() => setDialog("remove")} />
      </Menu>
      {dialog === "edit" && (
        <Dialog title={name} onClose={close}>
          <ModelForm editing={connection} onDone={close} />
        </Dialog>
      )}
      {dialog === "remove" && (
        <FormDialog
          danger
          title={t("removeQuestion", name)}
          action={t("remove")}
          onClose={close}
          onSubmit={() => host.call("models.remove", { name }).then(setModels)}
        >
          <p>{t("removeModelText")}</p>
        </FormDialog>
      )}
    </Row>
  );
}
