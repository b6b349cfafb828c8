// What stands in for a page that is not running here.
import { t } from "../panel/i18n";
import { Button } from "../panel/ui/Button";
import { Icon } from "../panel/ui/Icon";
import type { AppCard } from "../protocol.generated";
import { act } from "./actions";

export function isRunning({ state }: AppCard): boolean {
  return state === "live" || state === "starting" || state === "suspended";
}

export function hasFailed({ state }: AppCard): boolean {
  return state === "crashed" || state === "unusable";
}

export function statusOf(card: AppCard): string {
  if (card.reason) return t(`appReason_${card.reason}`) || t("appReason_no_page");
  if (card.state === "live" && !card.modes.length) return t("appNoView");
  return t(`appState_${card.state}`);
}

export function AppIcon({ card }: { card: AppCard }) {
  if (hasFailed(card)) return <Icon name="alert" />;
  return card.icon ? <img class="icon" src={card.icon} alt="" /> : <Icon name={card.server ? "apps" : "code"} />;
}

export function Remedy({ card }: { card: AppCard }) {
  if (hasFailed(card)) return <Button onClick={() => act(card.page, "retry")}>{t("appRetry")}</Button>;
  const label = card.state === "elsewhere" ? "appShowHere" : "appOpen";
  return <Button onClick={() => act(card.page, "open")}>{t(label)}</Button>;
}
