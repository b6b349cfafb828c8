import { host, useHostQuery } from "../host";
import { t } from "../i18n";
import { showFailure } from "../toast";
import { Command } from "../ui/Copy";
import { Switch } from "../ui/Field";
import { Group, Row, Rows } from "../ui/Rows";

export function Agents() {
  const [door, setDoor] = useHostQuery("local_agents.get", {});
  if (!door) return null;
  return (
    <>
      <Rows>
        <Row title={t("allowAgents")} detail={t("agentsHint")}>
          <Switch
            label={t("allowAgents")}
            on={door.open}
            onChange={(open) => host.call("local_agents.set", { open }).then(setDoor, showFailure)}
          />
        </Row>
      </Rows>
      {door.open && (
        <Group title={t("agentCommand")} hint={t("agentCommandHint")}>
          <Command text="tabhand mcp" />
        </Group>
      )}
    </>
  );
}
