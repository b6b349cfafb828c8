// The sensitive values that each tab's pages have held, kept to take them out of its logs and scripts' results.
import type { Secrets } from "../page/line";
import type { Sites } from "../protocol.generated";
import { Failure } from "../rpc";
import { askEach, lineTo, onSecretTyped } from "./frames";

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
}

onSecretTyped((tab, value, replaces) => {
  known.get(tab)?.delete(replaces);
  remember(tab, [value]);
});

/** Asks the sites' documents what they hold now. Gives whether one of them has been given a stored secret. */
export async function learnSecrets({ tab, sites }: Sites): Promise<boolean> {
  const frames = (await chrome.webNavigation.getAllFrames({ tabId: tab })) ?? [];
  const inner = frames.filter(({ frameId, url }) => frameId && (!/^https?:/.test(url) || new URL(url).origin in sites));
  const top = lineTo(tab, 0)
    .then((line) => line.ask<Secrets>({ question: "secrets", about: sites }))
    .catch((error) => {
      if (!(error instanceof Failure) || error.code === "fault") throw error;
    });
  const ids = inner.map(({ frameId }) => frameId);
  const others = askEach<Secrets>(tab, ids, "secrets", () => sites).map(async (asked) => (await asked).answer);
  const answers = (await Promise.all([top, ...others])).flatMap((answer) => answer || []);
  for (const { values } of answers) remember(tab, values);
  return answers.some(({ stored }) => stored);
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
