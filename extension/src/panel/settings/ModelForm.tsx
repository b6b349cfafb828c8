// Connects a model, or changes a connection.
import { useState } from "preact/hooks";
import type { ModelConnection, ModelPreset } from "../../protocol.generated";
import { host, useHostQuery } from "../host";
import { t } from "../i18n";
import { models, setModels } from "../state/shared";
import { showFailure, showToast } from "../toast";
import { Button } from "../ui/Button";
import { SelectField, TextField } from "../ui/Field";
import { Fold } from "../ui/Fold";
import { Form } from "../ui/Form";
import { LocalModels } from "./LocalModels";
import { API_NAMES, draftOf, fieldsOfConnection, fieldsOfPreset, type ModelFields } from "./model-fields";

interface Props {
  editing?: ModelConnection;
  onDone?: () => void;
}

export function ModelForm(props: Props) {
  const [found] = useHostQuery("models.presets", {});
  return found ? <Filling {...props} presets={found.presets} /> : null;
}

function Filling({ editing, onDone, presets }: Props & { presets: ModelPreset[] }) {
  const [preset, setPreset] = useState(editing ? undefined : presets[0]);
  const [fields, setFields] = useState(editing ? fieldsOfConnection(editing) : fieldsOfPreset(preset));
  const [offered, setOffered] = useState<string[]>([]);
  const names = models.value?.connections.map(({ name }) => name) ?? [];
  const draft = draftOf(fields, editing?.name ?? "", names);
  const bind: Bind = (field) => ({
    value: fields[field],
    onChange: (value: string) => setFields((now) => ({ ...now, [field]: value })),
  });
  const choose = (chosen: ModelPreset | undefined, ids: string[] = []): void => {
    setPreset(chosen);
    setFields(fieldsOfPreset(chosen && { ...chosen, model: ids[0] ?? chosen.model }));
    setOffered(ids);
  };
  // Not while the key is typed, when it may still be meant for another provider. The test reports any failure.
  const listOffered = (): void => {
    if (!draft.url || (preset?.key_page && !draft.key)) return;
    host.call("models.offered", draft).then(
      (list) => setOffered(list.models.map(({ id }) => id)),
      () => setOffered([]),
    );
  };
  const save = async (): Promise<void> => {
    if (draft.name !== editing?.name && names.includes(draft.name)) throw new Error(t("nameTaken", draft.name));
    setModels(await host.call("models.save", draft));
    if (!editing) setModels(await host.call("models.use", { name: draft.name }));
    onDone?.();
  };
  const testAndSave = async (): Promise<void> => {
    const trial = await host.call("models.test", draft);
    await save();
    if (trial.calls_tools) showToast(t("modelWorks", draft.name));
    else showFailure(t("modelCallsNoTools", draft.name));
  };
  const providers = presets.map(({ name, label }): [string, string] => [name, label]);
  const saveAnyway = (
    <Button kind="quiet" onClick={() => save().catch(showFailure)}>
      {t("saveUntested")}
    </Button>
  );
  return (
    <>
      <Form action={t(editing ? "testAndSave" : "connect")} onSubmit={testAndSave} onCancel={onDone} other={saveAnyway}>
        {!editing && (
          <SelectField
            label={t("provider")}
            value={preset?.name ?? ""}
            options={[...providers, ["", t("otherProvider")]]}
            onChange={(name) => choose(presets.find((each) => each.name === name))}
          />
        )}
        <Endpoint bind={bind} preset={preset} keepsKey={editing?.has_key} />
        <TextField label={t("modelId")} required suggestions={offered} onFocus={listOffered} {...bind("model")} />
        <Advanced bind={bind} name={draft.name} />
      </Form>
      {!editing && <LocalModels onChoose={choose} />}
    </>
  );
}

type Bind = (field: keyof ModelFields) => { value: string; onChange(value: string): void };

function Endpoint({ bind, preset, keepsKey }: { bind: Bind; preset?: ModelPreset; keepsKey?: boolean }) {
  const keyPage = preset?.key_page;
  return (
    <>
      {!preset && <SelectField label={t("api")} options={Object.entries(API_NAMES)} {...bind("api")} />}
      {!keyPage && (
        <TextField label={t("address")} required placeholder="https://api.example.com/v1" {...bind("url")} />
      )}
      <TextField
        type="password"
        label={t("apiKey")}
        required={Boolean(keyPage)}
        placeholder={keyPage ? "" : t(keepsKey ? "keyKept" : "optional")}
        hint={
          <>
            {t("keyHint")}{" "}
            {keyPage && (
              <a href={keyPage} target="_blank" rel="noreferrer">
                {t("getKey")}
              </a>
            )}
          </>
        }
        {...bind("key")}
      />
    </>
  );
}

function Advanced({ bind, name }: { bind: Bind; name: string }) {
  const automatic = t("automatic");
  return (
    <Fold class="advanced" label={t("advanced")}>
      <TextField label={t("name")} placeholder={name} {...bind("name")} />
      <div class="pair">
        <TextField type="number" label={t("contextWindow")} placeholder={automatic} {...bind("context")} />
        <TextField type="number" label={t("replyBudget")} placeholder={automatic} {...bind("reply")} />
      </div>
      <SelectField
        label={t("seesImages")}
        options={[
          ["", automatic],
          ["yes", t("yes")],
          ["no", t("no")],
        ]}
        {...bind("images")}
      />
    </Fold>
  );
}
