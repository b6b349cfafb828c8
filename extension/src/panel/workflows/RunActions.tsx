// What can be done with a run that has ended: save it, repair it, or replay it again.
import { useState } from "preact/hooks";
import type { RunInfo } from "../../protocol.generated";
import { Failure } from "../../rpc";
import type { RunGroup } from "../chat/group";
import { host, useHostQuery } from "../host";
import { t } from "../i18n";
import { models } from "../state/shared";
import { showFailure, showToast } from "../toast";
import { Button } from "../ui/Button";
import { Dialog, FormDialog } from "../ui/Dialog";
import { TextField } from "../ui/Field";
import { Said } from "../ui/Said";

/** For the newest run of a chat, once the assistant has completed it. */
export function AfterRun({ run, group }: { run: RunInfo; group: RunGroup }) {
  const { session } = run;
  const [replay] = useHostQuery("workflows.state", { session });
  const [saving, setSaving] = useState(false);
  const [notes, setNotes] = useState<string[]>([]);
  const steps = group.parts.flatMap((part) => (part.kind === "work" ? part.items : []));
  const acted = steps.some((step) => step.kind === "step" && /^app_(interact|extract)$/.test(step.call.name));
  if (!replay || !acted) return null;
  return (
    <div class="actions">
      {replay.repaired ? (
        <Button icon="check" onClick={() => host.call("workflows.keep", { session }).catch(showFailure)}>
          {t("workflowKeep")}
        </Button>
      ) : (
        <Button kind="quiet" icon="play" onClick={() => setSaving(true)}>
          {t("workflowSave")}
        </Button>
      )}
      {saving && <SaveForm run={run} onSaved={setNotes} onClose={() => setSaving(false)} />}
      {notes.length > 0 && (
        <Dialog title={t("workflowNotes")} onClose={() => setNotes([])}>
          {notes.map((note) => (
            <p key={note}>
              <Said text={note} />
            </p>
          ))}
          <div class="actions end">
            <Button onClick={() => setNotes([])}>{t("close")}</Button>
          </div>
        </Dialog>
      )}
    </div>
  );
}

function SaveForm({ run, onSaved, onClose }: { run: RunInfo; onSaved(notes: string[]): void; onClose(): void }) {
  const [typed, setTyped] = useState("");
  const [taken, setTaken] = useState<string>();
  const name = typed.trim().replace(/\s+/g, "-");
  const replace = name === taken;
  const save = async (): Promise<void> => {
    try {
      onSaved((await host.call("workflows.save", { name, session: run.session, run: run.id, replace })).notes);
      showToast(t("workflowSaved", name));
    } catch (error) {
      if (error instanceof Failure && error.code === "name_taken") setTaken(name);
      throw error;
    }
  };
  return (
    <FormDialog title={t("workflowSave")} action={t(replace ? "replace" : "save")} onSubmit={save} onClose={onClose}>
      <TextField label={t("name")} hint={t("workflowSaveHint")} required value={typed} onChange={setTyped} />
    </FormDialog>
  );
}

/** For a replay that did not reach its end. */
export function AfterStop({ session }: { session: string }) {
  const [replay] = useHostQuery("workflows.state", { session });
  const hasModel = Boolean(models.value?.connections.length);
  if (!replay?.name) return null;
  return (
    <div class="actions">
      {Boolean(replay.step) && hasModel && (
        <Button icon="model" onClick={() => host.call("workflows.repair", { session }).catch(showFailure)}>
          {t("workflowRepair")}
        </Button>
      )}
      <Button icon="retry" onClick={() => host.call("workflows.again", { session }).catch(showFailure)}>
        {t(replay.rows ? "workflowResume" : "workflowAgain")}
      </Button>
    </div>
  );
}
