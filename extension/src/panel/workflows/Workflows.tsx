// The settings' page for workflows.
import { useEffect, useState } from "preact/hooks";
import type { WorkflowList, WorkflowView } from "../../protocol.generated";
import { host, useHostQuery } from "../host";
import { counted, language, t } from "../i18n";
import { showFailure } from "../toast";
import { Button, IconButton } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { TextField } from "../ui/Field";
import { Notice } from "../ui/Notice";
import { RemoveButton } from "../ui/RemoveButton";
import { Group, Row, Rows } from "../ui/Rows";
import { ValueField } from "./ValueField";

interface Props {
  workflow: WorkflowView;
  onChange(list: WorkflowList): void;
}

export function Workflows() {
  const [list, setList] = useHostQuery("workflows.list", {});
  return (
    <Group hint={t("workflowsHint")}>
      <Rows>
        {list?.workflows.map((workflow) => (
          <Workflow key={workflow.name} workflow={workflow} onChange={setList} />
        ))}
      </Rows>
    </Group>
  );
}

function Workflow(props: Props) {
  const { name, fault, steps, schedules, built_in } = props.workflow;
  const [dialog, setDialog] = useState<"edit" | "schedule">();
  const close = () => setDialog(undefined);
  const due = schedules.map((each) =>
    t("workflowNext", new Date(each.due * 1000).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" })),
  );
  const detail = fault || [counted("steps", steps), ...(built_in ? [t("builtIn")] : []), ...due].join(" · ");
  const remove = () => host.call("workflows.remove", { name }).then(props.onChange);
  return (
    <Row icon={fault ? "alert" : "play"} title={`/${name}`} detail={detail}>
      {!built_in && (
        <>
          <IconButton small icon="history" label={t("workflowSchedule", name)} onClick={() => setDialog("schedule")} />
          <IconButton small icon="edit" label={t("workflowEdit", name)} onClick={() => setDialog("edit")} />
          <RemoveButton name={name} warning={t("workflowRemoveText")} onRemove={remove} />
        </>
      )}
      {dialog === "edit" && <Editor {...props} onClose={close} />}
      {dialog === "schedule" && <Schedule {...props} onClose={close} />}
    </Row>
  );
}

function Editor({ workflow: { name, file }, onChange, onClose }: Props & { onClose(): void }) {
  const [text, setText] = useState<string>();
  useEffect(() => void host.call("workflows.read", { name }).then((read) => setText(read.text), showFailure), []);
  if (text === undefined) return null;
  const save = () => host.call("workflows.write", { name, text }).then(onChange);
  return (
    <FormDialog title={t("workflowEdit", name)} action={t("save")} onSubmit={save} onClose={onClose}>
      <div class="workflow-source">
        <TextField label="YAML" hint={file} rows={18} value={text} onChange={setText} />
      </div>
    </FormDialog>
  );
}

function Schedule({ workflow: { name, parameters, schedules }, onChange, onClose }: Props & { onClose(): void }) {
  const [now] = schedules;
  const [cron, setCron] = useState(now?.cron ?? "0 9 * * mon-fri");
  const [values, setValues] = useState(now?.values ?? {});
  const [lacking] = useHostQuery("workflows.permits", { name, values });
  const permits = lacking?.permits ?? [];
  const save = async (): Promise<void> => {
    await host.call("workflows.schedule", { name, cron, values, approved: permits.map(({ grant }) => grant) });
    onChange(await host.call("workflows.list", {}));
  };
  const end = () => host.call("workflows.unschedule", { name }).then(onChange).then(onClose, showFailure);
  const action = t(permits.length ? "workflowAllowAndSave" : "save");
  return (
    <FormDialog title={t("workflowSchedule", name)} action={action} onSubmit={save} onClose={onClose}>
      <TextField label={t("workflowTimes")} hint={t("workflowTimesHint")} required value={cron} onChange={setCron} />
      {Object.entries(parameters).map(([key, standard]) => (
        <ValueField key={key} name={key} standard={standard} values={values} onChange={setValues} />
      ))}
      {permits.length > 0 && (
        <Notice>
          <strong>{t("workflowPermits")}</strong>
          {permits.map(({ text }) => (
            <p key={text}>{text}</p>
          ))}
        </Notice>
      )}
      {now && (
        <div class="actions">
          <Button icon="stop" onClick={end}>
            {t("workflowUnschedule")}
          </Button>
        </div>
      )}
    </FormDialog>
  );
}
