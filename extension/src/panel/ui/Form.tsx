import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n";
import { messageOf } from "../toast";
import { Button } from "./Button";
import { Notice } from "./Notice";
import { Said } from "./Said";

export interface FormProps {
  /** The submit button's label. */
  action: string;
  danger?: boolean;
  /** If it throws, the message is shown and what was typed stays. */
  onSubmit(): Promise<unknown>;
  onCancel?: () => void;
  /** Another way on, offered after a failure. */
  other?: ComponentChildren;
  children: ComponentChildren;
}

export function Form({ action, danger, onSubmit, onCancel, other, children }: FormProps) {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState("");
  const actions = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (failure) actions.current?.scrollIntoView({ block: "nearest" });
  }, [failure]);
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    setFailure("");
    await onSubmit().catch((error) => setFailure(messageOf(error)));
    setBusy(false);
  };
  return (
    <form class="stack" onSubmit={submit}>
      {children}
      {failure && (
        <Notice tone="danger" live>
          <Said text={failure} />
        </Notice>
      )}
      <div ref={actions} class="actions end">
        {failure && other}
        {onCancel && <Button onClick={onCancel}>{t("cancel")}</Button>}
        <Button type="submit" kind={danger ? "danger" : "primary"} icon={busy ? "spinner" : undefined} aria-busy={busy}>
          {action}
        </Button>
      </div>
    </form>
  );
}
