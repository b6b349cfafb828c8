// Gives the host the newest log entries of the sites that it may read.
import { joinInnerConsoles } from "./console-log";
import { host } from "./host";
import { logOf } from "./journal";
import "./network-log";
import { learnSecrets, scrubber } from "./secrets";

host.handle("logs.origins", async ({ tab }) => {
  await joinInnerConsoles(tab);
  const entries = [...logOf(tab, "console").entries, ...logOf(tab, "network").entries];
  return { origins: [...new Set(entries.flatMap(({ origins }) => origins))] };
});

host.handle("logs.read", async (query) => {
  await learnSecrets(query);
  const { entries, dropped, since, resumed } = logOf(query.tab, query.kind);
  const wanted = entries.filter(({ level }) => !query.levels.length || query.levels.includes(level));
  const permitted = wanted.filter(({ origins }) => origins.every((origin) => origin in query.sites));
  const newest = permitted.sort((a, b) => a.at - b.at).slice(-query.limit);
  const scrub = scrubber(query.tab);
  return {
    entries: newest.map((entry) => ({ ...entry, text: scrub(entry.text).toWellFormed() })),
    matching: permitted.length,
    withheld: wanted.length - permitted.length,
    dropped,
    since,
    resumed,
  };
});
