// Opens an app without a message to the model.
import { host, useHostQuery } from "../panel/host";
import { t } from "../panel/i18n";
import { showFailure } from "../panel/toast";
import { Icon } from "../panel/ui/Icon";
import { Menu, MenuItem } from "../panel/ui/Menu";
import { sessionId } from "../panel/view";

export default function Launcher() {
  return (
    <Menu label={t("appLauncher")} face={<Icon name="apps" />}>
      <Choices />
    </Menu>
  );
}

/** Listing starts the servers, so it waits until the menu is open. */
function Choices() {
  const [found] = useHostQuery("apps.list", {});
  const note = !found ? t("appLooking") : found.silent.length ? t("appSilent", found.silent.join(", ")) : "";
  return (
    <>
      {found?.apps.map(({ server, tool, title }) => (
        <MenuItem
          key={`${server}/${tool}`}
          label={title}
          detail={server}
          onChoose={() => host.call("apps.launch", { session: sessionId.value, server, tool }).catch(showFailure)}
        />
      ))}
      {(note || !found?.apps.length) && <MenuItem disabled label={note || t("appNone")} onChoose={() => {}} />}
    </>
  );
}
