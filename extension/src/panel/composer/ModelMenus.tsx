// Each choice is saved at once, and holds from the next send.
import { t } from "../i18n";
import { chooseEffort, chooseModel, EFFORTS, models, profile } from "../state/shared";
import { Icon } from "../ui/Icon";
import { Menu, MenuItem } from "../ui/Menu";
import { openSettings } from "../view";

export function ModelMenu() {
  if (!models.value) return null;
  const { connections, in_use } = models.value;
  const name = in_use ?? t("chooseModel");
  const face = (
    <>
      <span class="clip">{name}</span>
      <Icon name="menu" />
    </>
  );
  return (
    <Menu label={t("modelNamed", name)} class={`picker model ${in_use ? "" : "attention"}`} face={face}>
      {connections.map(({ name, model }) => (
        <MenuItem
          key={name}
          label={name}
          detail={model === name ? "" : model}
          checked={name === in_use}
          onChoose={() => chooseModel(name)}
        />
      ))}
      {connections.length > 0 && <hr />}
      <MenuItem icon="settings" label={t("manageModels")} onChoose={() => openSettings("models")} />
    </Menu>
  );
}

export function EffortMenu() {
  const chosen = profile.value?.effort;
  if (!chosen) return null;
  const face = (
    <>
      <Icon name="thought" />
      {chosen !== "default" && t(`effort_${chosen}`)}
    </>
  );
  return (
    <Menu label={t("effortNamed", t(`effort_${chosen}`))} class="picker" face={face}>
      <p class="menu-heading" role="presentation">
        {t("effort")}
      </p>
      {EFFORTS.map((effort) => (
        <MenuItem
          key={effort}
          label={t(`effort_${effort}`)}
          checked={effort === chosen}
          onChoose={() => chooseEffort(effort)}
        />
      ))}
    </Menu>
  );
}
