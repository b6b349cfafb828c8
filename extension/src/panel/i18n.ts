/** The text of a key from `extension/locales`, with `$1`, `$2`… filled in. */
export function t(key: string, ...values: (string | number)[]): string {
  return chrome.i18n.getMessage(key, values.map(String));
}

/** The language that the texts are in, which is English for a browser language that has none. */
export const language = t("language");

/** Uses `KEY_one` or `KEY_other`, with the count as `$1`. */
export function counted(key: string, count: number): string {
  return t(`${key}_${count === 1 ? "one" : "other"}`, count.toLocaleString(language));
}

/** The host speaks English. Other languages have a text of their own for some of what it says. */
export function translated(key: string, english: string): string {
  return (language !== "en" && t(key)) || english;
}
