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
  const items = (found?.apps ?? []).map(({ server, tool, title }) => ({
    label: title,
    detail: server,
    onChoose: () => host.call("apps.launch", { session: sessionId.value, server, tool }).catch(showFailure),
  }));
  const notes = note || !items.length ? [{ disabled: true, label: note || t("appNone"), onChoose: () => {} }] : [];
  // By place, so that the first app takes over the focused note: a menu closes when it loses the focus.
  return [...items, ...notes].map((item, at) => <MenuItem key={at} {...item} />);
}
