// Looks for model servers on this computer, and only when asked to.
import { useState } from "preact/hooks";
import type { LocalModelServer, ModelPreset } from "../../protocol.generated";
import { host } from "../host";
import { counted, t } from "../i18n";
import { showFailure } from "../toast";
import { Button } from "../ui/Button";
import { Row, Rows } from "../ui/Rows";

export function LocalModels({ onChoose }: { onChoose(preset: ModelPreset, models: string[]): void }) {
  const [looking, setLooking] = useState(false);
  const [servers, setServers] = useState<LocalModelServer[]>();
  const look = async (): Promise<void> => {
    setLooking(true);
    await host.call("models.find_local", {}).then((found) => setServers(found.servers), showFailure);
    setLooking(false);
  };
  return (
    <div class="stack local-models">
      <Button kind="quiet" icon={looking ? "spinner" : "search"} onClick={look}>
        {t("findLocal")}
      </Button>
      <div role="status">
        {servers?.length === 0 && <p class="muted small hero">{t("noLocal")}</p>}
        <Rows>
          {servers?.map(({ preset, models }) => (
            <Row
              key={preset.name}
              icon="model"
              title={preset.label}
              detail={counted("modelCount", models.length)}
              onOpen={() =>
                onChoose(
                  preset,
                  models.filter(({ tools }) => tools !== false).map(({ id }) => id),
                )
              }
            />
          ))}
        </Rows>
      </div>
    </div>
  );
}
