// Firefox grants user scripts only when asked during a click. Chromium has no such request, and uses its debugger.
import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n";
import { showFailure } from "../toast";
import { Switch } from "../ui/Field";
import { Row } from "../ui/Rows";

const WANTED: chrome.permissions.Permissions = { permissions: ["userScripts"] };
const optional: string[] = chrome.runtime.getManifest().optional_permissions ?? [];

export function UserScripts() {
  const [allowed, setAllowed] = useState(false);
  const look = () => chrome.permissions.contains(WANTED).then(setAllowed);
  useEffect(() => void look(), []);
  const change = (on: boolean) => chrome.permissions[on ? "request" : "remove"](WANTED).then(look, showFailure);
  if (!optional.includes("userScripts")) return null;
  return (
    <Row icon="shield" title={t("userScripts")} detail={t("userScriptsHint")}>
      <Switch label={t("userScripts")} on={allowed} onChange={change} />
    </Row>
  );
}
