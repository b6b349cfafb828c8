// A message that a page wrote without the user's click. The user can change it, send it or drop it.
import { useState } from "preact/hooks";
import { host } from "../panel/host";
import { counted, t } from "../panel/i18n";
import { showFailure } from "../panel/toast";
import { Button } from "../panel/ui/Button";
import { TextField } from "../panel/ui/Field";
import type { AppFollowUp } from "../protocol.generated";

export default function FollowUp({ followUp: { id, title, images, ...asked } }: { followUp: AppFollowUp }) {
  const [text, setText] = useState(asked.text);
  const answer = (sent: string | null): void => void host.call("apps.follow_up", { id, text: sent }).catch(showFailure);
  const label = t("appWantsToSend", title);
  return (
    <section class="app-follow-up stack" aria-label={label}>
      <TextField
        label={label}
        rows={3}
        value={text}
        onChange={setText}
        hint={images ? counted("appImages", images) : undefined}
      />
      <div class="app-choices">
        <Button onClick={() => answer(null)}>{t("appDiscard")}</Button>
        <Button kind="primary" disabled={!text.trim() && !images} onClick={() => answer(text)}>
          {t("appSend")}
        </Button>
      </div>
    </section>
  );
}
