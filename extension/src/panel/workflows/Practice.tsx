import { host } from "../host";
import { t } from "../i18n";
import { showFailure } from "../toast";
import { Button } from "../ui/Button";
import { sessionId } from "../view";

/** Lets a newcomer who has no model yet see a whole job done. */
export function Practice() {
  const start = () => host.call("workflows.start", { session: sessionId.peek(), name: "practice" }).catch(showFailure);
  return (
    <div class="stack hero">
      <Button icon="play" onClick={start}>
        {t("workflowPractice")}
      </Button>
      <p class="muted small">{t("workflowPracticeHint")}</p>
    </div>
  );
}
