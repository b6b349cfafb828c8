import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n";
import { contentWidth } from "../state/preferences";
import { SelectField } from "../ui/Field";
import { Row, Rows } from "../ui/Rows";

const WIDTHS = { "100%": "widthFull", "860px": "widthWide", "680px": "widthMedium", "520px": "widthNarrow" };

export function Appearance() {
  const [shortcut, setShortcut] = useState("");
  useEffect(() => void chrome.commands.getAll().then(([command]) => setShortcut(command?.shortcut ?? "")), []);
  const setWidth = (width: string): void => {
    contentWidth.value = width;
  };
  return (
    <>
      <SelectField
        label={t("contentWidth")}
        hint={t("contentWidthHint")}
        value={contentWidth.value}
        options={Object.entries(WIDTHS).map(([width, key]) => [width, t(key)])}
        onChange={setWidth}
      />
      <Rows>
        <Row title={t("shortcut")} detail={t("shortcutHint")}>
          <kbd>{shortcut || t("notSet")}</kbd>
        </Row>
        <Row title={t("themeAndLanguage")} detail={t("themeAndLanguageHint")} />
      </Rows>
    </>
  );
}
