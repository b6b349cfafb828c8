// Tells the user when a run finishes or needs them, unless they are looking at it.
import type { InSight } from "../../errands";
import { isActive } from "../../run-status";
import { host, onHostState } from "../host";
import { leaveErrand, openPanel } from "./opener";

const t = chrome.i18n.getMessage;

/** The notification of each open question. Its id ends with the session that a click opens. */
const asking = new Map<string, string>();
let lastWindow: number | undefined;

function inSight(session: string): Promise<boolean> {
  return chrome.runtime.sendMessage<InSight, boolean>({ inSight: session }).catch(() => false); // no panel is open
}

async function notify(id: string, title: string, message: string): Promise<void> {
  await chrome.notifications.clear(id); // one that is only replaced does not appear again
  await chrome.notifications.create(id, { type: "basic", iconUrl: "icons/128.png", title, message });
}

host.listen("run.changed", async (run) => {
  if (isActive(run) || run.status === "cancelled" || run.kind === "compaction" || (await inSight(run.session))) return;
  // Never the answer itself: notifications show on lock screens, and the system keeps them.
  await notify(
    `ended ${run.session}`,
    t(`status_${run.status}`),
    t(run.status === "completed" ? "notifyDone" : "notifyUnfinished"),
  );
});

host.listen("waiting.changed", ({ waiting }) => {
  forgetAllBut(waiting.map(({ id }) => id));
  for (const { id, session, ask } of waiting.filter(({ id }) => !asking.has(id))) {
    const name = `asks ${session}`;
    asking.set(id, name);
    // Every chat shows every card, so any chat in sight will do.
    void inSight("").then(async (seen) => {
      if (!seen && asking.has(id)) await notify(name, t("status_waiting"), t(`notify_${ask.kind}`));
    });
  }
});

function forgetAllBut(open: string[]): void {
  for (const [id, name] of asking) {
    if (open.includes(id)) continue;
    asking.delete(id);
    void chrome.notifications.clear(name);
  }
}

onHostState(() => forgetAllBut([]));

// The panel opens only within the click, when there is no time to ask which window is in front.
async function noteWindow(): Promise<void> {
  lastWindow = (await chrome.windows.getLastFocused({ windowTypes: ["normal"] }).catch(() => undefined))?.id;
}

void noteWindow();
for (const event of [chrome.windows.onFocusChanged, chrome.windows.onRemoved]) event.addListener(noteWindow);

chrome.notifications.onClicked.addListener((id) => {
  void chrome.notifications.clear(id);
  if (lastWindow === undefined) return;
  openPanel(lastWindow).catch(() => {}); // where the browser refuses, the errand waits for the user to open it
  void chrome.windows.update(lastWindow, { focused: true });
  void leaveErrand(lastWindow, { show: id.slice(id.indexOf(" ") + 1) });
});
