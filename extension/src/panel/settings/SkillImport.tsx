// Shows a skill before it is installed. Leaving in any way releases what the host holds of it.
import { useEffect, useMemo, useState } from "preact/hooks";
import type { SkillList, SkillPreview } from "../../protocol.generated";
import { base64Of } from "../files";
import { formatBytes } from "../format";
import { host } from "../host";
import { counted, t } from "../i18n";
import { messageOf, showFailure } from "../toast";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { Icon } from "../ui/Icon";
import { Notice } from "../ui/Notice";

const PIECE_BYTES = 4 << 20;

interface Props {
  files: File[];
  onInstalled(list: SkillList): void;
  onClose(): void;
}

export function SkillImport({ files, onInstalled, onClose }: Props) {
  const id = useMemo(() => crypto.randomUUID(), []);
  const [preview, setPreview] = useState<SkillPreview>();
  const [failure, setFailure] = useState("");
  useEffect(() => {
    const request = new AbortController();
    upload(id, files, request.signal).then(setPreview, (error) => setFailure(messageOf(error)));
    return () => {
      request.abort();
      host.call("skills.cancel", { id }).catch(showFailure);
    };
  }, []);
  const install = () => host.call("skills.confirm", { id, replace: preview?.replaces }).then(onInstalled).then(onClose);
  return (
    <Dialog title={preview?.name ?? t("importSkill")} onClose={onClose}>
      {preview ? (
        <Form action={t(preview.replaces ? "replace" : "install")} onSubmit={install} onCancel={onClose}>
          <p>{preview.description}</p>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
          <pre class="quoted" tabIndex={0}>
            {preview.body}
          </pre>
          <p class="muted small">
            {counted("fileCount", preview.files.length)} · {formatBytes(preview.size)}
          </p>
          {preview.replaces && <Notice>{t("replacesSkill")}</Notice>}
        </Form>
      ) : (
        <>
          {failure ? (
            <Notice tone="danger" live>
              {failure}
            </Notice>
          ) : (
            <Icon name="spinner" />
          )}
          <div class="actions end">
            <Button onClick={onClose}>{t(failure ? "close" : "cancel")}</Button>
          </div>
        </>
      )}
    </Dialog>
  );
}

async function upload(id: string, files: File[], signal: AbortSignal): Promise<SkillPreview> {
  for (const file of files) {
    const path = file.webkitRelativePath || file.name;
    for (let at = 0; at === 0 || at < file.size; at += PIECE_BYTES) {
      await host.call("skills.upload", { id, path, data: await base64Of(file.slice(at, at + PIECE_BYTES)) }, signal);
    }
  }
  return host.call("skills.preview", { id }, signal);
}
