import { useState } from "preact/hooks";
import { t } from "../i18n";
import { IconButton } from "./Button";
import { FormDialog } from "./Dialog";

interface Props {
  name: string;
  warning: string;
  onRemove(): Promise<unknown>;
}

/** For what cannot be had back: it asks first. */
export function RemoveButton({ name, warning, onRemove }: Props) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <IconButton small icon="trash" label={t("removeNamed", name)} onClick={() => setAsking(true)} />
      {asking && (
        <FormDialog
          danger
          title={t("removeQuestion", name)}
          action={t("remove")}
          onSubmit={onRemove}
          onClose={() => setAsking(false)}
        >
          <p>{warning}</p>
        </FormDialog>
      )}
    </>
  );
}
