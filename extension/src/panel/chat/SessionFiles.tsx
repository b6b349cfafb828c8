// Images and downloads from a session's folder.
import { useEffect, useState } from "preact/hooks";
import type { SessionFile } from "../../protocol.generated";
import { dataUrl, saveFile } from "../files";
import { host } from "../host";
import { t } from "../i18n";
import { showFailure } from "../toast";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Icon } from "../ui/Icon";

export function download(file: SessionFile): void {
  host.call("sessions.file", file).then(saveFile, showFailure);
}

/** The image as a URL that lives as long as the component. Null if it cannot be read. */
export function useImage(session: string, path: string | undefined): string | null | undefined {
  const [url, setUrl] = useState<string | null>();
  useEffect(() => {
    if (!path) return;
    const request = new AbortController();
    host.call("sessions.file", { session, path }, request.signal).then(
      (file) => setUrl(dataUrl(file)),
      () => setUrl(null),
    );
    return () => request.abort();
  }, [session, path]);
  return url;
}

export function Thumbnail({ session, path, label }: SessionFile & { label: string }) {
  const url = useImage(session, path);
  const [large, setLarge] = useState(false);
  if (url === null) return <span class="muted small">{t("imageGone", label)}</span>;
  if (!url) return <span class="thumbnail loading" />;
  return (
    <>
      <button type="button" class="thumbnail" onClick={() => setLarge(true)}>
        <img src={url} alt={label} />
      </button>
      {large && (
        <Dialog title={label} onClose={() => setLarge(false)}>
          <img class="enlarged" src={url} alt="" />
          <div class="actions end">
            <Button icon="download" onClick={() => download({ session, path })}>
              {t("download")}
            </Button>
            <Button onClick={() => setLarge(false)}>{t("close")}</Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

export function FileLink({ session, path, label }: SessionFile & { label: string }) {
  return (
    <button
      type="button"
      class="file-link"
      title={t("downloadNamed", path)}
      onClick={() => download({ session, path })}
    >
      <Icon name="download" />
      {label}
    </button>
  );
}
