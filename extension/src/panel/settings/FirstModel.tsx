// The first screen of a new user.
import { t } from "../i18n";
import { Practice } from "../workflows/Practice";
import { ModelForm } from "./ModelForm";

export default function FirstModel() {
  return (
    <div class="welcome">
      <div class="stack centered">
        <div class="stack hero">
          <img src="icons/logo.svg" width="44" height="44" alt="" />
          <h2>{t("connectFirst")}</h2>
          <p class="muted">{t("connectFirstHint")}</p>
        </div>
        <ModelForm />
        <Practice />
      </div>
    </div>
  );
}
