// An empty chat: a few starting prompts that fit the page.
import { useEffect, useState } from "preact/hooks";
import type { MessageTab } from "../../protocol.generated";
import { focusComposer } from "../composer/text-box";
import { t } from "../i18n";
import type { Chat } from "../state/chat";
import { messageTab, siteOf } from "../state/tabs";
import { Icon, type IconName } from "../ui/Icon";

const SHOWN = 3;
const ICONS = {
  form: "edit",
  table: "table",
  article: "text",
  overview: "eye",
  find: "search",
  translate: "globe",
  research: "search",
  tabs: "tab",
  abilities: "model",
} satisfies Record<string, IconName>;
type Starter = keyof typeof ICONS;

const ANY_PAGE: Starter[] = ["overview", "find", "translate"];
const NO_PAGE: Starter[] = ["research", "tabs", "abilities"];

export function Welcome({ chat }: { chat: Chat }) {
  const tab = messageTab.value;
  const [starters, setStarters] = useState<Starter[]>([]);
  useEffect(() => {
    let wanted = true;
    void startersFor(tab).then((found) => wanted && setStarters(found));
    return () => {
      wanted = false;
    };
  }, [tab]);
  const start = (starter: Starter): void => {
    chat.draft.edit(({ text }) => ({ text: [text.trim(), t(`prompt_${starter}`)].filter(Boolean).join("\n") }));
    focusComposer();
  };
  return (
    <div class="welcome">
      <div class="stack centered">
        <div class="stack hero">
          <img src="icons/logo.svg" width="44" height="44" alt="" />
          <h2>{t("welcome")}</h2>
          <p class="muted">
            {!starters.includes("abilities") && tab ? t("welcomeOnPage", siteOf(tab.url)) : t("welcomeNoPage")}
          </p>
        </div>
        <ul class="starters">
          {starters.map((starter) => (
            <li key={starter}>
              <button type="button" onClick={() => start(starter)}>
                <Icon name={ICONS[starter]} />
                {t(`starter_${starter}`)}
              </button>
            </li>
          ))}
        </ul>
      </div>
    </div>
  );
}

async function startersFor(tab: MessageTab | undefined): Promise<Starter[]> {
  if (!tab) return NO_PAGE;
  try {
    const [frame] = await chrome.scripting.executeScript({ target: { tabId: tab.id }, func: shapesOnPage });
    return [...(frame?.result ?? []), ...ANY_PAGE].slice(0, SHOWN);
  } catch {
    return NO_PAGE; // a page that extensions cannot touch
  }
}

/** Runs in the page. Only these few words leave it, and they stay in the browser. */
function shapesOnPage(): Starter[] {
  const count = (selector: string) => document.querySelectorAll(selector).length;
  const shapes: [Starter, boolean][] = [
    ["form", count("input:not([type=hidden], [type=search], [type=submit], [type=checkbox]), select, textarea") > 2],
    ["table", count("tr, [role=row]") > 4],
    ["article", count("article p, main p") > 4 || count("p") > 12],
  ];
  return shapes.flatMap(([shape, present]) => (present ? [shape] : []));
}
