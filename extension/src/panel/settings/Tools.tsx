import { toolIcon, toolLabel } from "../chat/tool-names";
import { useHostQuery } from "../host";
import { t } from "../i18n";
import { changeProfile, profile } from "../state/shared";
import { showFailure } from "../toast";
import { Switch } from "../ui/Field";
import { Group, Row, Rows } from "../ui/Rows";
import { UserScripts } from "./UserScripts";

const DESCRIPTION_CHARS = 140;

export function Tools() {
  const [found] = useHostQuery("profile.tools", {});
  return (
    <>
      {[...Map.groupBy(found?.tools ?? [], ({ source }) => source)].map(([source, tools]) => (
        <Group key={source} title={source} hint={source ? "" : t("toolsHint")}>
          <Rows>
            {tools.map(({ name, description, enabled }) => (
              <Row
                key={name}
                icon={toolIcon(name)}
                title={toolLabel(name)}
                detail={toolLabel(name) === name ? shortened(description) : name}
              >
                <Switch
                  label={toolLabel(name)}
                  on={profile.value?.tools[name] ?? enabled}
                  onChange={(on) => changeProfile({ tools: { [name]: on } }).catch(showFailure)}
                />
              </Row>
            ))}
            {!source && <UserScripts />}
          </Rows>
        </Group>
      ))}
    </>
  );
}

function shortened(text: string): string {
  return text.length > DESCRIPTION_CHARS ? `${text.slice(0, DESCRIPTION_CHARS)}…` : text;
}
