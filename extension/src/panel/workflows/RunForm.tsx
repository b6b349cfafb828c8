// A workflow's parameters, each a fixed value or a column of an attached table.
import { useEffect, useState } from "preact/hooks";
import type { TableFit, WorkflowView } from "../../protocol.generated";
import { attachFiles } from "../composer/attach";
import { chooseFiles } from "../files";
import { host } from "../host";
import { counted, t } from "../i18n";
import type { Chat } from "../state/chat";
import { messageOf } from "../toast";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { SelectField } from "../ui/Field";
import { Notice } from "../ui/Notice";
import { Said } from "../ui/Said";
import { ValueField } from "./ValueField";

const TABLE = /\.(csv|tsv|xlsx|xlsm)$/i;

interface Props {
  chat: Chat;
  workflow: WorkflowView;
  values: Record<string, string>;
  onClose(): void;
}

export default function RunForm({ chat, workflow, values: typed, onClose }: Props) {
  const { name, parameters } = workflow;
  const table = chat.draft.content.value.attachments.findLast((file) => TABLE.test(file.name));
  const [values, setValues] = useState(typed);
  const [fit, setFit] = useState<TableFit>();
  const [columns, setColumns] = useState<Record<string, string>>({});
  const [fault, setFault] = useState(workflow.fault);
  useEffect(() => {
    setFit(undefined);
    setFault(workflow.fault);
    if (!table) return;
    const show = (found: TableFit): void => {
      setFit(found);
      setColumns(found.columns);
    };
    host
      .call("workflows.table", { name, session: chat.id, path: table.path })
      .then(show, (error) => setFault(messageOf(error)));
  }, [table?.path]);

  const start = async (): Promise<void> => {
    if (table && !fit) throw new Error(t("workflowTableUnread"));
    const chosen = Object.fromEntries(Object.entries(fit ? columns : {}).filter(([, column]) => column));
    const fixed = Object.entries(fit ? { ...parameters, ...values } : values).filter(([key]) => !chosen[key]);
    const wish = { name, values: Object.fromEntries(fixed), rows: table?.path ?? "", columns: chosen };
    await host.call("workflows.start", { session: chat.id, ...wish });
    chat.draft.edit(({ attachments }) => ({ attachments: attachments.filter(({ path }) => path !== table?.path) }));
  };
  const attach = async () => attachFiles(chat, await chooseFiles({ accept: ".csv,.tsv,.xlsx,.xlsm" }));
  const action = fit ? counted("workflowRunRows", fit.rows) : t("workflowRun");
  return (
    <FormDialog title={`/${name}`} action={action} onSubmit={start} onClose={onClose}>
      {workflow.description && <p class="muted">{workflow.description}</p>}
      {fault && (
        <Notice tone="danger">
          <Said text={fault} />
        </Notice>
      )}
      {table && fit && (
        <Notice>
          <p>{t("workflowEachRow", table.name)}</p>
          {fit.notes.map((note) => (
            <p key={note}>{note}</p>
          ))}
        </Notice>
      )}
      {Object.entries(parameters).map(([key, standard]) => (
        <div key={key} class="stack">
          {fit && (
            <SelectField
              label={t("workflowColumnFor", key)}
              value={columns[key] ?? ""}
              options={[["", t("workflowSameValue")], ...fit.header.map((each): [string, string] => [each, each])]}
              onChange={(column) => setColumns({ ...columns, [key]: column })}
            />
          )}
          {!(fit && columns[key]) && <ValueField name={key} standard={standard} values={values} onChange={setValues} />}
        </div>
      ))}
      {!table && Object.keys(parameters).length > 0 && (
        <div class="actions">
          <Button kind="quiet" icon="table" onClick={attach}>
            {t("workflowAttachTable")}
          </Button>
        </div>
      )}
    </FormDialog>
  );
}
