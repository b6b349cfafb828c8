// The sensitive values that each tab's pages have held, kept to take them out of its logs and scripts' results.
import type { SecretSearch, Sites } from "../protocol.generated";
import { Failure } from "../rpc";
import { askEach, forgetEchoes, linesOf, lineTo, onSecretTyped } from "./frames";

const WITHHELD = "•••";
const SHORTEST = 3;
const SHORTEST_WITHIN_WORDS = 6; // a shorter value turns up inside other words and numbers by chance
const MOST_VALUES = 5_000;

const known = new Map<number, Set<string>>();

function remember(tab: number, values: string[]): void {
  const all = [...(known.get(tab) ?? []), ...values.filter((value) => value.length >= SHORTEST)];
  known.set(tab, new Set([...new Set(all)].slice(-Math.max(MOST_VALUES, values.length))));
}

export function forgetSecrets(tab: number): void {
  known.delete(tab);
  forgetEchoes(tab);
}

onSecretTyped((tab, value, replaces) => {
  known.get(tab)?.delete(replaces);
  remember(tab, [value]);
});

async function askSites<T>({ tab, sites }: Sites, question: string, about: unknown): Promise<T[]> {
  const frames = (await chrome.webNavigation.getAllFrames({ tabId: tab })) ?? [];
  const inner = frames.filter(({ frameId, url }) => frameId && (!/^https?:/.test(url) || new URL(url).origin in sites));
  const top = lineTo(tab, 0)
    .then((line) => line.ask<T>({ question, about }))
    .catch((error) => {
      if (!(error instanceof Failure) || error.code === "fault") throw error;
    });
  const ids = inner.map(({ frameId }) => frameId);
  const others = askEach<T>(tab, ids, question, () => about).map(async (asked) => (await asked).answer);
  return (await Promise.all([top, ...others])).filter((answer) => answer !== undefined) as T[];
}

/** Asks the sites' documents what they hold now. */
export async function learnSecrets(which: Sites): Promise<void> {
  for (const values of await askSites<string[]>(which, "secrets", which.sites)) remember(which.tab, values);
}

/** Whether a document has been given one of the site's stored secrets, or repeats it. */
export async function findStoredSecret(search: SecretSearch): Promise<boolean> {
  if (!search.values.length) return false;
  await askSites(search, "identity", null); // which opens the lines, so that the values go to their own origin alone
  const own = linesOf(search.tab).filter(({ identity }) => identity?.origin === search.origin);
  const asked = own.map((line) => line.ask<boolean>({ question: "holdsStored", about: search.values }));
  return (await Promise.allSettled(asked)).some((answer) => answer.status === "fulfilled" && answer.value);
}

/** A value as it stands in text, in JSON, in JSON within JSON, in a URL, in a form's body and in HTML. */
function spellings(value: string): string[] {
  const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
  const html = value.replaceAll("&", "&amp;");
  const whole = value.toWellFormed();
  const plain = [value, html.replaceAll("<", "&lt;").replaceAll(">", "&gt;"), html.replaceAll('"', "&quot;")];
  const inUrls = [encodeURIComponent(whole), encodeURI(whole), String(new URLSearchParams({ "": whole })).slice(1)];
  const query = new URL(`http://site/?${whole.replaceAll("#", "%23")}`).search.slice(1);
  return [...plain, ...plain.map(inJson), inJson(inJson(value)), ...inUrls, query];
}

export function scrubber(tab: number): (text: string) => string {
  const all = [...new Set([...(known.get(tab) ?? [])].flatMap(spellings))].filter(({ length }) => length >= SHORTEST);
  const patterns = all
    .sort((a, b) => b.length - a.length)
    .map((value) => {
      if (value.length >= SHORTEST_WITHIN_WORDS) return value;
      return new RegExp(`(?<=^|[^a-z\\d]|\\\\[nrt])${value.replace(/\W/g, "\\$&")}(?![a-z\\d])`, "gi");
    });
  return (text) => patterns.reduce<string>((rest, pattern) => rest.replaceAll(pattern, WITHHELD), text);
}
