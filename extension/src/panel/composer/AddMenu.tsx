import { useEffect, useState } from "preact/hooks";
import type { MessageTab } from "../../protocol.generated";
import { chooseFiles } from "../files";
import { host } from "../host";
import { t } from "../i18n";
import type { Chat } from "../state/chat";
import { activeTab, leftOutTab, listTabs, messageTab, siteOf } from "../state/tabs";
import { showFailure } from "../toast";
import { Icon } from "../ui/Icon";
import { Menu, MenuItem } from "../ui/Menu";
import { attachFiles } from "./attach";
import { addSelection, pickElement } from "./quotes";

export function setReadOnly(chat: Chat, read_only: boolean): void {
  host.call("sessions.change", { session: chat.id, read_only }).then((info) => chat.setInfo(info), showFailure);
}

export function AddMenu({ chat }: { chat: Chat }) {
  const tab = activeTab.value;
  const { read_only } = chat.info.value;
  const addFiles = async () => attachFiles(chat, await chooseFiles({ multiple: true }));
  return (
    <Menu label={t("addContext")} face={<Icon name="plus" />}>
      <MenuItem icon="clip" label={t("addFiles")} onChoose={addFiles} />
      <MenuItem
        icon="quote"
        label={t("addSelection")}
        disabled={!tab}
        onChoose={() => tab && addSelection(chat, tab.id)}
      />
      <MenuItem
        icon="pick"
        label={t("pickElement")}
        disabled={!tab}
        onChoose={() => tab && pickElement(chat, tab.id)}
      />
      <MenuItem
        icon="eye"
        label={t("readOnly")}
        detail={t("readOnlyHint")}
        checked={read_only}
        toggle
        onChoose={() => setReadOnly(chat, !read_only)}
      />
      <OtherTabs chat={chat} />
    </Menu>
  );
}

function OtherTabs({ chat }: { chat: Chat }) {
  const [tabs, setTabs] = useState<MessageTab[]>([]);
  useEffect(() => void listTabs().then(setTabs), []);
  const added = [messageTab.value, ...chat.draft.content.value.tabs].map((tab) => tab?.id);
  const others = tabs.filter(({ id }) => !added.includes(id));
  const add = (tab: MessageTab): void => {
    if (tab.id === activeTab.value?.id) leftOutTab.value = undefined;
    else chat.draft.edit((draft) => ({ tabs: [...draft.tabs, tab] }));
  };
  if (!others.length) return null;
  return (
    <>
      <hr />
      <p class="menu-heading" role="presentation">
        {t("addTab")}
      </p>
      {others.map((tab) => (
        <MenuItem key={tab.id} icon="tab" label={tab.title} detail={siteOf(tab.url)} onChoose={() => add(tab)} />
      ))}
    </>
  );
}
