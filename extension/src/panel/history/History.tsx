// The stored chats, by title alone.
import { useEffect, useState } from "preact/hooks";
import type { ListedSession, SessionList } from "../../protocol.generated";
import { host, hostState } from "../host";
import { language, t } from "../i18n";
import { showFailure } from "../toast";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Screen } from "../ui/Screen";
import { showChat } from "../view";
import { Entry } from "./Entry";

const PAGE = 100;
const DAY_MS = 86_400_000;

export default function History() {
  const [search, setSearch] = useState("");
  const [pages, setPages] = useState(1);
  const list = useSessions(search.trim(), pages);
  const onInput = (event: { currentTarget: HTMLInputElement }): void => {
    setSearch(event.currentTarget.value);
    setPages(1);
  };
  return (
    <Screen title={t("history")} onBack={showChat}>
      <div class="search">
        <Icon name="search" />
        <input
          class="input"
          type="search"
          maxLength={500}
          aria-label={t("searchChats")}
          placeholder={t("searchChats")}
          value={search}
          onInput={onInput}
          onKeyDown={keepEscape}
        />
      </div>
      {[...Map.groupBy(list?.sessions ?? [], periodOf)].map(([period, sessions]) => (
        <section key={period} class="period">
          <h2>{period}</h2>
          <ul>
            {sessions.map((listed) => (
              <Entry key={listed.session.id} listed={listed} />
            ))}
          </ul>
        </section>
      ))}
      {list?.more && <Button onClick={() => setPages(pages + 1)}>{t("showMore")}</Button>}
      <div class="stack hero empty" role="status">
        {list?.sessions.length === 0 && (
          <>
            <Icon name={search ? "search" : "history"} />
            <p class="muted">{t(search ? "noMatches" : "noChats")}</p>
          </>
        )}
      </div>
    </Screen>
  );
}

/** In a search box with text, Escape is the browser's, which empties it. */
function keepEscape(event: KeyboardEvent): void {
  if (event.key === "Escape" && (event.currentTarget as HTMLInputElement).value) event.stopPropagation();
}

/** Read again when a session changes. A newer search withdraws the older one. */
function useSessions(search: string, pages: number): SessionList | undefined {
  const [list, setList] = useState<SessionList>();
  const ready = hostState.value.state === "ready";
  useEffect(() => {
    if (!ready) return;
    const request = new AbortController();
    const readPage = (page: number) =>
      host.call("sessions.list", { search, offset: page * PAGE, limit: PAGE }, request.signal);
    let reading = false;
    let outdated = false;
    const read = async (): Promise<void> => {
      outdated = true;
      if (reading) return;
      for (reading = true; outdated && !request.signal.aborted; ) {
        outdated = false;
        const all = await Promise.all(Array.from({ length: pages }, (_, page) => readPage(page))).catch(showFailure);
        if (all) setList({ sessions: all.flatMap(({ sessions }) => sessions), more: all.every(({ more }) => more) });
      }
      reading = false;
    };
    const stops = [host.listen("sessions.changed", read), host.listen("sessions.deleted", read), () => request.abort()];
    void read();
    return () => {
      for (const stop of stops) stop();
    };
  }, [search, pages, ready]);
  return list;
}

function periodOf({ session }: ListedSession): string {
  const when = new Date(session.updated * 1000);
  const midnight = (date: Date) => new Date(date).setHours(0, 0, 0, 0);
  const days = Math.round((midnight(new Date()) - midnight(when)) / DAY_MS);
  if (days < 7) return t(days < 1 ? "today" : days < 2 ? "yesterday" : "lastWeek");
  return when.toLocaleDateString(language, { year: "numeric", month: "long" });
}
