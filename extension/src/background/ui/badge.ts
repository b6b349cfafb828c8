// The toolbar button shows work and waiting approvals, also while no panel is open.
import { isActive } from "../../run-status";
import { host, onHostState } from "../host";

const activeRuns = new Set<string>();
let waiting = 0;

function draw(): void {
  const [text, color, status] = waiting
    ? [String(waiting), "#a86400", "status_waiting"]
    : activeRuns.size
      ? ["•••", "#0b7565", "status_working"]
      : ["", "#0b7565", ""];
  void chrome.action.setBadgeText({ text });
  void chrome.action.setBadgeBackgroundColor({ color });
  void chrome.action.setBadgeTextColor({ color: "#ffffff" });
  void chrome.action.setTitle({ title: status ? `Tabhand: ${chrome.i18n.getMessage(status)}` : "Tabhand" });
}

host.listen("run.changed", (run) => {
  const before = activeRuns.size;
  if (isActive(run)) activeRuns.add(run.id);
  else activeRuns.delete(run.id);
  if (activeRuns.size !== before) draw();
});

host.listen("waiting.changed", (now) => {
  waiting = now.waiting.length;
  draw();
});

onHostState(() => {
  activeRuns.clear();
  waiting = 0;
  draw();
});
