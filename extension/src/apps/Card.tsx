// A page in the conversation.
import { useState } from "preact/hooks";
import { t } from "../panel/i18n";
import { IconButton } from "../panel/ui/Button";
import { Icon } from "../panel/ui/Icon";
import { Menu, MenuItem } from "../panel/ui/Menu";
import { screen } from "../panel/view";
import type { AppCard } from "../protocol.generated";
import { Anchor } from "./Anchor";
import { act } from "./actions";
import { AppIcon, hasFailed, isRunning, Remedy, statusOf } from "./Status";
import { paneOpen, stage } from "./state";

export default function Card({ card }: { card: AppCard }) {
  const [showLog, setShowLog] = useState(false);
  const logs = stage.value?.frames.value.get(card.instance)?.logs.value ?? [];
  const running = isRunning(card);
  const inline = running && card.modes.includes("inline");
  const open = inline && card.expanded;
  const hidden = running && !card.modes.length;
  return (
    <section class={`app-card ${card.state} ${open && !card.border ? "borderless" : ""}`} aria-label={card.title}>
      <div class="app-bar">
        <AppIcon card={card} />
        <div class="grow">
          <p class="app-title clip">
            {card.title} <span class="muted small">{card.server || t("appGenerated")}</span>
          </p>
          {!inline && (
            <p class="muted small" role={hasFailed(card) ? "alert" : undefined}>
              {statusOf(card)}
            </p>
          )}
        </div>
        {!inline && !hidden && <Remedy card={card} />}
        {inline && card.state === "live" && card.modes.includes("fullscreen") && (
          <IconButton small icon="expand" label={t("appToPane")} onClick={() => act(card.page, "pane")} />
        )}
        {inline && (
          <IconButton
            small
            icon="menu"
            label={t(open ? "appFold" : "appUnfold")}
            aria-expanded={open}
            onClick={() => act(card.page, open ? "fold" : "pin")}
          />
        )}
        {(running || !card.turn) && (
          <Menu label={t("appMore")} class="icon-button small" face={<Icon name="more" />}>
            {open && (
              <MenuItem
                icon="pin"
                label={t(card.pinned ? "appUnpin" : "appPin")}
                onChoose={() => act(card.page, card.pinned ? "unpin" : "pin")}
              />
            )}
            <MenuItem icon="retry" label={t("appReload")} onChoose={() => act(card.page, "retry")} />
            {logs.length > 0 && (
              <MenuItem
                icon="terminal"
                label={t(showLog ? "appHideLog" : "appShowLog")}
                onChoose={() => setShowLog(!showLog)}
              />
            )}
            <MenuItem icon="close" label={t("appClose")} onChoose={() => act(card.page, "dismiss")} />
          </Menu>
        )}
      </div>
      {open && <Anchor inline card={card} onScreen={screen.value === "chat" && !paneOpen.value} />}
      {showLog && logs.length > 0 && <pre class="app-log">{logs.join("\n")}</pre>}
    </section>
  );
}
