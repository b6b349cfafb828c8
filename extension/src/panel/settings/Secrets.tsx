// A value goes to the host and never comes back.
import { useState } from "preact/hooks";
import type { SecretNames } from "../../protocol.generated";
import { host, useHostQuery } from "../host";
import { t } from "../i18n";
import { activeOrigin } from "../state/tabs";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { TextField } from "../ui/Field";
import { RemoveButton } from "../ui/RemoveButton";
import { Group, Row, Rows } from "../ui/Rows";

export function Secrets() {
  const [list, setList] = useHostQuery("secrets.list", {});
  const [adding, setAdding] = useState(false);
  return (
    <Group hint={t("secretsHint")}>
      <Rows>
        {list?.secrets.map(({ name, site }) => (
          <Row key={`${name} ${site}`} icon="key" title={name} detail={site}>
            <RemoveButton
              name={name}
              warning={t("removeSecretText")}
              onRemove={() => host.call("secrets.remove", { name, site }).then(setList)}
            />
          </Row>
        ))}
      </Rows>
      <Button icon="plus" onClick={() => setAdding(true)}>
        {t("addSecret")}
      </Button>
      {adding && <NewSecret onAdded={setList} onClose={() => setAdding(false)} />}
    </Group>
  );
}

function NewSecret({ onAdded, onClose }: { onAdded(list: SecretNames): void; onClose(): void }) {
  const [name, setName] = useState("");
  const [site, setSite] = useState(activeOrigin());
  const [value, setValue] = useState("");
  return (
    <FormDialog
      title={t("addSecret")}
      action={t("save")}
      onClose={onClose}
      onSubmit={() => host.call("secrets.set", { name: name.trim(), site, value }).then(onAdded)}
    >
      <TextField label={t("name")} required placeholder="shop_password" value={name} onChange={setName} />
      <TextField
        label={t("site")}
        hint={t("secretSiteHint")}
        required
        placeholder="https://example.com"
        value={site}
        onChange={setSite}
      />
      <TextField type="password" label={t("secretValue")} required value={value} onChange={setValue} />
    </FormDialog>
  );
}
