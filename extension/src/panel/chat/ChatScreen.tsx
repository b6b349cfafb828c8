import { useLayoutEffect } from "preact/hooks";
import { AppFollowUps, AppPane, hasCards, paneOpen } from "../../apps/slots";
import { Composer } from "../composer/Composer";
import { focusComposer } from "../composer/text-box";
import { t } from "../i18n";
import type { Chat } from "../state/chat";
import { openChat } from "../state/open-chat";
import { models } from "../state/shared";
import { IconButton } from "../ui/Button";
import { lazy } from "../ui/lazy";
import { openSettings, screen } from "../view";
import { CalledWorkflow } from "../workflows/calling";
import { Status } from "./Status";
import { Transcript } from "./Transcript";
import { WaitingCard } from "./Waiting";
import { Welcome } from "./Welcome";

const FirstModel = lazy(() => import("../settings/FirstModel"));

/** Stays mounted under the other screens, so that its scroll position and its app pages last. */
export function ChatScreen({ chat, covered }: { chat: Chat; covered: boolean }) {
  const { title, last_seq } = chat.info.value;
  const empty = last_seq === 0 && !hasCards.value && !chat.current.value;
  const needsModel = empty && models.value?.connections.length === 0;
  useLayoutEffect(() => {
    if (!covered) focusComposer();
  }, [covered, chat, needsModel]);
  useLayoutEffect(() => void performance.mark("usable"), []);
  const showHistory = (): void => {
    screen.value = "history";
  };
  return (
    <main class="screen" inert={covered}>
      <div class="header">
        <h1 class="clip">{title || t("newChat")}</h1>
        <IconButton icon="compose" label={t("newChat")} onClick={() => openChat().then(focusComposer)} />
        <IconButton icon="history" label={t("history")} onClick={showHistory} />
        <IconButton icon="settings" label={t("settings")} onClick={() => openSettings()} />
      </div>
      <div class="stage">
        <div inert={paneOpen.value}>{!empty && <Transcript key={chat.id} chat={chat} />}</div>
        <AppPane />
        {empty && (needsModel ? <FirstModel /> : <Welcome chat={chat} />)}
      </div>
      <div class="column dock" key={`dock ${chat.id}`}>
        <Status chat={chat} />
        <AppFollowUps />
        <WaitingCard session={chat.id} />
        {!needsModel && <Composer chat={chat} />}
      </div>
      <CalledWorkflow chat={chat} />
    </main>
  );
}
