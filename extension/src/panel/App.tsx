import { ChatScreen } from "./chat/ChatScreen";
import { HostScreen } from "./HostScreen";
import { hostState } from "./host";
import { t } from "./i18n";
import { chat } from "./state/open-chat";
import { Icon } from "./ui/Icon";
import { lazy } from "./ui/lazy";
import { Toast } from "./ui/Toast";
import { screen } from "./view";

const History = lazy(() => import("./history/History"));
const Settings = lazy(() => import("./settings/Settings"));

export function App() {
  const state = hostState.value;
  const fault = "detail" in state && state;
  const shown = fault ? "fault" : screen.value;
  return (
    <>
      {chat.value && <ChatScreen chat={chat.value} covered={shown !== "chat"} />}
      {!chat.value && shown === "chat" && <Connecting />}
      {shown === "history" && <History />}
      {shown === "settings" && <Settings />}
      {fault && <HostScreen fault={fault} />}
      <Toast />
    </>
  );
}

function Connecting() {
  return (
    <div class="connecting" role="progressbar" aria-label={t("connecting")}>
      <Icon name="spinner" />
    </div>
  );
}
