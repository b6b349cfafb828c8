import { t } from "../i18n";
import { Group, Row, Rows } from "../ui/Rows";
import { Screen } from "../ui/Screen";
import { openSettings, settingsSection, showChat } from "../view";
import { SECTIONS } from "./sections";

export default function Settings() {
  const section = SECTIONS.find(({ id }) => id === settingsSection.value);
  if (section) {
    return (
      <Screen title={t(`settings_${section.id}`)} onBack={() => openSettings()}>
        <section.Page />
      </Screen>
    );
  }
  return (
    <Screen title={t("settings")} onBack={showChat}>
      {[...Map.groupBy(SECTIONS, ({ group }) => group)].map(([group, sections]) => (
        <Group key={group} title={t(`settingsGroup_${group}`)}>
          <Rows>
            {sections.map(({ id, icon }) => (
              <Row
                key={id}
                icon={icon}
                title={t(`settings_${id}`)}
                detail={t(`settingsHint_${id}`)}
                onOpen={() => openSettings(id)}
              />
            ))}
          </Rows>
        </Group>
      ))}
      <p class="muted small hero">Tabhand {chrome.runtime.getManifest().version}</p>
    </Screen>
  );
}
