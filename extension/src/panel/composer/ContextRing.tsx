// The run's last count against the compaction point. The panel counts nothing itself.
import { formatNumber } from "../format";
import { host, useHostQuery } from "../host";
import { t } from "../i18n";
import type { Chat } from "../state/chat";
import { showFailure } from "../toast";
import { Menu, MenuItem } from "../ui/Menu";

const NEARLY_FULL = 85;

export function ContextRing({ chat }: { chat: Chat }) {
  // A run that has only just begun has no count yet.
  const counted = [...chat.runs.value.values()].filter(({ point, count }) => point && count);
  const run = counted.toSorted((a, b) => a.started - b.started).at(-1);
  if (!run) return null;
  const percent = Math.min(100, Math.round((100 * run.count) / run.point));
  const compact = () => host.call("chat.compact", { session: chat.id }).catch(showFailure);
  const face = (
    <svg class={`ring ${percent >= NEARLY_FULL ? "full" : ""}`} viewBox="0 0 20 20" aria-hidden="true">
      <circle cx="10" cy="10" r="7.5" />
      <circle cx="10" cy="10" r="7.5" pathLength="100" stroke-dasharray={`${percent} 100`} />
    </svg>
  );
  return (
    <Menu label={t("contextUsed", percent)} face={face}>
      <div class="facts" role="presentation">
        <strong>{t("contextUsed", percent)}</strong>
        <span class="muted small">{t("contextCounts", formatNumber(run.count), formatNumber(run.point))}</span>
        <Spent session={chat.id} />
      </div>
      <hr />
      <MenuItem icon="compact" label={t("compactNow")} disabled={chat.busy.value} onChoose={compact} />
    </Menu>
  );
}

function Spent({ session }: { session: string }) {
  const [usage] = useHostQuery("sessions.usage", { session });
  if (!usage?.input) return null;
  return (
    <span class="muted small">{t("tokensSpent", ...[usage.input, usage.cached, usage.output].map(formatNumber))}</span>
  );
}
