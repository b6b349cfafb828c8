import { language, t } from "./i18n";

export function formatNumber(value: number): string {
  return value.toLocaleString(language);
}

export function formatSeconds(seconds: number): string {
  const whole = Math.max(1, Math.round(seconds));
  return whole < 60 ? t("seconds", whole) : t("minutesSeconds", Math.floor(whole / 60), whole % 60);
}

export function formatBytes(bytes: number): string {
  return bytes < 1 << 20 ? `${Math.ceil(bytes / 1024)} KiB` : `${Number((bytes / (1 << 20)).toFixed(1))} MiB`;
}

/** The time for today, and else the date. */
export function formatMoment(seconds: number): string {
  const when = new Date(seconds * 1000);
  const today = when.toDateString() === new Date().toDateString();
  const locale = navigator.language.startsWith(language) ? navigator.language : language; // for its region's clock
  return when.toLocaleString(locale, today ? { timeStyle: "short" } : { month: "short", day: "numeric" });
}
