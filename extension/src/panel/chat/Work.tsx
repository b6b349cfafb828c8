// What the assistant did on the way to an answer.
import type { Signal } from "@preact/signals";
import type { CompactionRecord } from "../../protocol.generated";
import { formatNumber } from "../format";
import { counted, t } from "../i18n";
import type { Chat } from "../state/chat";
import { Fold } from "../ui/Fold";
import type { WorkItem } from "./group";
import { Markdown } from "./Markdown";
import { Step, sentencesOf } from "./Step";

interface Props {
  chat: Chat;
  items: WorkItem[];
  running: boolean;
  startOpen: boolean;
}

export function Work({ chat, items, running, startOpen }: Props) {
  const steps = items.flatMap((item) =>
    item.kind === "step" ? (item.result ? sentencesOf(item.result) : [""]) : [],
  ).length;
  const list = items.map((item) => <Item key={item.key} chat={chat} item={item} running={running} />);
  // Thinking and compactions are folds themselves.
  if (!steps) return <div class="work">{list}</div>;
  return (
    <Fold class="work" label={counted("steps", steps)} startOpen={startOpen}>
      {list}
    </Fold>
  );
}

function Item({ chat, item, running }: { chat: Chat; item: WorkItem; running: boolean }) {
  switch (item.kind) {
    case "step":
      return <Step chat={chat} step={item} running={running} />;
    case "thinking":
      return <Thinking text={item.record.thinking} label={t("thought")} />;
    case "remark":
      return <Markdown session={chat.id} source={item.record.html} />;
    case "compaction":
      return <Compaction session={chat.id} record={item.record} />;
  }
}

export function Thinking({ text, label }: { text: string | Signal<string>; label: string }) {
  return (
    <Fold class="step" icon="thought" label={label}>
      <p class="thinking">{text}</p>
    </Fold>
  );
}

function Compaction({ session, record: { before, after, html } }: { session: string; record: CompactionRecord }) {
  return (
    <Fold class="step compaction" icon="compact" label={t("compacted", formatNumber(before), formatNumber(after))}>
      <Markdown session={session} source={html} />
    </Fold>
  );
}
