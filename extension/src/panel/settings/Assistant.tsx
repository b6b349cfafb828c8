// The instructions wait for Save. The model and the effort are the composer's own, so the two cannot differ.
import { signal } from "@preact/signals";
import type { Profile } from "../../protocol.generated";
import { t } from "../i18n";
import { changeProfile, chooseEffort, chooseModel, EFFORTS, models, profile } from "../state/shared";
import { showToast } from "../toast";
import { SelectField, TextField } from "../ui/Field";
import { Form } from "../ui/Form";
import { Group } from "../ui/Rows";

/** Outlasts a visit to the chat. */
const unsaved = signal<{ instructions?: string; rounds?: string }>();

function discard(): void {
  unsaved.value = undefined;
}

export function Assistant() {
  if (!profile.value || !models.value) return null;
  const { instructions = profile.value.instructions, rounds = String(profile.value.rounds) } = unsaved.value ?? {};
  const { connections, in_use } = models.value;
  const names = connections.map(({ name }): [string, string] => [name, name]);
  const editing = (field: "instructions" | "rounds") => (value: string) => {
    unsaved.value = { ...unsaved.value, [field]: value };
  };
  const save = async (): Promise<void> => {
    await changeProfile({ instructions, rounds: Number(rounds) });
    discard();
    showToast(t("saved"));
  };
  return (
    <>
      <Form action={t("save")} onSubmit={save} onCancel={unsaved.value && discard}>
        <TextField
          label={t("instructions")}
          hint={t("instructionsHint")}
          placeholder={t("instructionsExample")}
          rows={8}
          value={instructions}
          onChange={editing("instructions")}
        />
        <TextField
          type="number"
          min={1}
          required
          label={t("rounds")}
          hint={t("roundsHint")}
          value={rounds}
          onChange={editing("rounds")}
        />
      </Form>
      <Group title={t("nextSend")} hint={t("nextSendHint")}>
        <div class="pair">
          <SelectField
            label={t("modelId")}
            value={in_use ?? ""}
            options={in_use ? names : [["", t("chooseModel")], ...names]}
            onChange={chooseModel}
          />
          <SelectField
            label={t("effort")}
            value={profile.value.effort}
            options={EFFORTS.map((effort) => [effort, t(`effort_${effort}`)])}
            onChange={(effort) => chooseEffort(effort as Profile["effort"])}
          />
        </div>
      </Group>
    </>
  );
}
