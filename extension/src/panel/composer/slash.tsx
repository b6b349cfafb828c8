// Typing `/` at the start of a message finds workflows and skills.
import { useEffect, useState } from "preact/hooks";
import { host } from "../host";
import { t } from "../i18n";
import { isComposing, useEscape } from "../layers";
import { profile } from "../state/shared";
import { isSkillVisible } from "../state/skills";
import { showFailure } from "../toast";
import { Icon, type IconName } from "../ui/Icon";
import { workflowEntries } from "../workflows/calling";

const LIST_ID = "slash-list";

export interface Entry {
  name: string;
  description: string;
  icon: IconName;
  /** Called on choosing it, in place of writing `/name ` into the message. */
  run?: () => void;
}

/** Everything that `/` finds. */
const SOURCES: (() => Promise<Entry[]>)[] = [workflowEntries, skillEntries];

async function loadEntries(): Promise<Entry[]> {
  return (await Promise.all(SOURCES.map((load) => load()))).flat();
}

async function skillEntries(): Promise<Entry[]> {
  const { skills } = await host.call("skills.list", {});
  const usable = skills.filter(({ name, fault }) => !fault && profile.value && isSkillVisible(profile.value, name));
  return usable.map(({ name, description }) => ({ name, description, icon: "book" }));
}

/** Those whose name matches come first. */
function matching(entries: Entry[], query: string): Entry[] {
  const named = entries.filter(({ name }) => name.toLowerCase().includes(query));
  return [...new Set([...named, ...entries.filter(({ description }) => description.toLowerCase().includes(query))])];
}

export function useSlashMenu(text: string, setText: (text: string) => void) {
  const query = /^\/(\S*)$/.exec(text)?.[1]?.toLowerCase();
  const [entries, setEntries] = useState<Entry[]>([]);
  const [chosen, setChosen] = useState({ query, at: 0, dismissed: false });
  useEffect(() => {
    if (query !== undefined) loadEntries().then(setEntries, showFailure);
    else setChosen({ query, at: 0, dismissed: false });
  }, [query === undefined]);

  const { at, dismissed } = chosen.query === query ? chosen : { at: 0, dismissed: false };
  const found = query === undefined || dismissed ? [] : matching(entries, query);
  const choose = ({ name, run }: Entry): void => {
    setText(run ? "" : `/${name} `);
    run?.();
  };
  useEscape(() => setChosen({ query, at, dismissed: true }), found.length > 0);

  const takes = (event: KeyboardEvent): boolean => {
    const entry = found[at];
    const move = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key];
    if (!entry || isComposing(event) || event.shiftKey) return false;
    if (move !== undefined) setChosen({ query, at: (at + move) % found.length, dismissed });
    else if (event.key === "Enter" || event.key === "Tab") choose(entry);
    else return false;
    event.preventDefault();
    return true;
  };
  if (!found.length) return { takes };
  return {
    takes,
    list: <List entries={found} at={at} onChoose={choose} />,
    attributes: {
      "aria-autocomplete": "list",
      "aria-controls": LIST_ID,
      "aria-activedescendant": `${LIST_ID}-${at}`,
    } as const,
  };
}

function List({ entries, at, onChoose }: { entries: Entry[]; at: number; onChoose(entry: Entry): void }) {
  useEffect(() => void document.getElementById(`${LIST_ID}-${at}`)?.scrollIntoView({ block: "nearest" }), [at]);
  return (
    <div id={LIST_ID} class="menu slash" role="listbox" aria-label={t("skills")} tabIndex={0}>
      {entries.map((entry, index) => (
        <button
          key={entry.name}
          id={`${LIST_ID}-${index}`}
          type="button"
          class="menu-item"
          role="option"
          aria-selected={index === at}
          tabIndex={-1}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onChoose(entry)}
        >
          <Icon name={entry.icon} />
          <span class="grow">
            <span class="clip">/{entry.name}</span>
            <span class="clip muted small">{entry.description}</span>
          </span>
        </button>
      ))}
    </div>
  );
}
