// Pages at full height, one tab each. The composer and any approval stay in view, where no page can cover them.
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../panel/i18n";
import { useEscape } from "../panel/layers";
import { IconButton } from "../panel/ui/Button";
import { screen } from "../panel/view";
import type { AppCard, AppsView } from "../protocol.generated";
import { Anchor } from "./Anchor";
import { act } from "./actions";
import { AppIcon, isRunning, Remedy, statusOf } from "./Status";

export default function Pane({ view }: { view: AppsView }) {
  const onScreen = screen.value === "chat";
  const tabs = view.tabs.flatMap((page) => view.cards.filter((card) => card.page === page));
  const current = tabs.find((card) => card.page === view.current);
  useEscape(() => act(view.current, "close_pane"), onScreen);
  if (!current) return null;
  return (
    <section class="app-pane" aria-label={t("appPane")}>
      <div class="app-bar">
        <Tabs tabs={tabs} current={current} />
        <IconButton small icon="close" label={t("appCloseTab")} onClick={() => act(current.page, "close_tab")} />
        <IconButton small icon="shrink" label={t("appToChat")} onClick={() => act(current.page, "close_pane")} />
      </div>
      <div class="app-view" role="tabpanel" aria-label={current.title}>
        {isRunning(current) ? (
          <Anchor key={current.page} card={current} onScreen={onScreen} />
        ) : (
          <div class="stack centered hero">
            <AppIcon card={current} />
            <p class="muted">{statusOf(current)}</p>
            <Remedy card={current} />
          </div>
        )}
      </div>
    </section>
  );
}

function Tabs({ tabs, current }: { tabs: AppCard[]; current: AppCard }) {
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const tab = list.current?.querySelector<HTMLElement>("[aria-selected=true]");
    tab?.scrollIntoView({ block: "nearest", inline: "nearest" });
    // The button that opened the pane has just gone out of reach. Focus that is in use elsewhere is left alone.
    if (document.activeElement?.matches("body, .app-card *, [role=tab]")) tab?.focus();
  }, [current.page]);
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    const at = tabs.indexOf(current);
    const next = { ArrowRight: (at + 1) % tabs.length, ArrowLeft: at - 1, Home: 0, End: -1 }[key];
    if (next !== undefined) act((tabs.at(next) ?? current).page, "pane");
  };
  return (
    <div ref={list} class="app-tabs grow" role="tablist" aria-label={t("appPane")} onKeyDown={onKeyDown}>
      {tabs.map((card) => (
        <button
          key={card.page}
          type="button"
          role="tab"
          aria-selected={card === current}
          tabIndex={card === current ? 0 : -1}
          title={`${card.title} · ${card.server || t("appGenerated")}`}
          onClick={() => act(card.page, "pane")}
        >
          <AppIcon card={card} />
          <span class="clip">{card.title}</span>
        </button>
      ))}
    </div>
  );
}
