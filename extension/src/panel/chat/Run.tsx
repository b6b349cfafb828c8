import { AppCards } from "../../apps/slots";
import type { RunInfo, TurnRecord, UserRecord } from "../../protocol.generated";
import { isActive } from "../../run-status";
import { focusComposer } from "../composer/text-box";
import { formatSeconds } from "../format";
import { host } from "../host";
import { t } from "../i18n";
import type { Chat } from "../state/chat";
import type { LiveTurn } from "../state/live-turn";
import { showFailure } from "../toast";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/Copy";
import { Notice } from "../ui/Notice";
import { Said } from "../ui/Said";
import { openSettings } from "../view";
import { AfterRun, AfterStop } from "../workflows/RunActions";
import type { Part, RunGroup } from "./group";
import { Markdown } from "./Markdown";
import { Message } from "./Message";
import { Thinking, Work } from "./Work";

const MENDED_IN_SETTINGS = [
  "no_model",
  "bad_key",
  "unknown_model",
  "unreachable",
  "wrong_url",
  "forbidden",
  "no_tools",
  "quota",
];

interface Props {
  chat: Chat;
  group: RunGroup;
  newest: boolean;
  lastMessage: UserRecord | undefined;
}

export function Run({ chat, group, newest, lastMessage }: Props) {
  const run = chat.runs.value.get(group.id);
  const current = chat.current.value?.id === group.id;
  const live = chat.live.value?.run === group.id ? chat.live.value : undefined;
  const show = (part: Part) => {
    switch (part.kind) {
      case "message":
        return (
          <Message
            key={part.key}
            chat={chat}
            record={part.record}
            editable={part.record === lastMessage && !chat.busy.value}
          />
        );
      case "work":
        return (
          <Work key={part.key} chat={chat} items={part.items} running={isActive(run)} startOpen={newest || current} />
        );
      case "answer":
        return <Answer key={part.key} session={chat.id} source={part.record} run={run} />;
    }
  };
  // One list with the turn as the key, so that a turn's record takes over the very nodes of its preview.
  const parts = group.parts.flatMap((part) => [
    show(part),
    <AppCards key={`apps ${part.key}`} where={({ turn }) => holdsTurn(part, turn)} />,
  ]);
  if (live) parts.push(<LiveThinking key="thinking" live={live} />);
  if (live?.hasText.value) parts.push(<Answer key={live.turn} session={chat.id} source={live} run={run} />);
  return (
    <article class="run">
      {parts}
      <AppCards where={(card) => card.run === group.id && !group.parts.some((part) => holdsTurn(part, card.turn))} />
      {run && !isActive(run) && run.status !== "completed" && <Unfinished run={run} current={current} />}
      {current && run?.status === "completed" && run.kind === "chat" && <AfterRun run={run} group={group} />}
    </article>
  );
}

function holdsTurn(part: Part, turn: string): boolean {
  if (part.kind === "work") return part.items.some((item) => item.kind === "step" && item.turn === turn);
  return part.kind === "answer" && part.record.turn === turn;
}

function LiveThinking({ live }: { live: LiveTurn }) {
  if (!live.hasThinking.value) return null;
  return (
    <div class="work">
      <Thinking text={live.thinking} label={t(live.hasText.value ? "thought" : "thinking")} />
    </div>
  );
}

function Answer({ session, source, run }: { session: string; source: TurnRecord | LiveTurn; run?: RunInfo }) {
  const record = "seq" in source ? source : undefined;
  const facts = [record?.model, run?.ended && formatSeconds(run.ended - run.started)].filter(Boolean);
  return (
    <div class="answer" aria-busy={!record}>
      <Markdown session={session} source={"seq" in source ? source.html : source} />
      {record?.cut_off && run?.status === "completed" && <Notice>{t("cutOff")}</Notice>}
      {record && (
        <div class="answer-foot">
          <CopyButton text={() => record.text} label={t("copyAnswer")} />
          <span class="clip">{facts.join(" · ")}</span>
        </div>
      )}
    </div>
  );
}

function Unfinished({ run: { session, kind, status, code, reason }, current }: { run: RunInfo; current: boolean }) {
  const goOn = (): void => {
    focusComposer();
    host.call(kind === "compaction" ? "chat.compact" : "chat.continue", { session }).catch(showFailure);
  };
  return (
    <Notice tone={status === "failed" && current ? "danger" : "plain"}>
      <p>
        <strong>{t(`status_${status}`)}</strong>
        {reason && <Said text={reason} />}
      </p>
      {current && kind === "replay" && <AfterStop session={session} />}
      {current && kind !== "replay" && (
        <div class="actions">
          <Button icon={kind === "compaction" ? "retry" : "play"} onClick={goOn}>
            {t(kind === "compaction" ? "tryAgain" : "continue")}
          </Button>
          {MENDED_IN_SETTINGS.includes(code) && (
            <Button onClick={() => openSettings("models")}>{t("manageModels")}</Button>
          )}
        </div>
      )}
    </Notice>
  );
}
