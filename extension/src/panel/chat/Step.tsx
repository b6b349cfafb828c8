// One tool call: a sentence, which opens to its arguments, result and images.
import type { ResultRecord, ToolCall } from "../../protocol.generated";
import { useHostQuery } from "../host";
import { t } from "../i18n";
import type { Chat } from "../state/chat";
import { CopyButton } from "../ui/Copy";
import { Fold } from "../ui/Fold";
import type { IconName } from "../ui/Icon";
import type { StepItem } from "./group";
import { Thumbnail } from "./SessionFiles";
import { toolIcon, toolLabel } from "./tool-names";

export function Step({
  chat,
  step: { turn, call, result },
  running,
}: {
  chat: Chat;
  step: StepItem;
  running: boolean;
}) {
  const progress = running && !result ? chat.progress.value : undefined;
  const news = progress?.turn === turn && progress.call === call.id ? progress.text : "";
  let icon: IconName = toolIcon(call.name);
  if (result?.error) icon = "alert";
  else if (running && !result && chat.current.value?.status !== "waiting") icon = "spinner";
  const label = (
    <>
      {(result && sentencesOf(result).join("\n")) || news || toolLabel(call.name)}
      {result?.error && (
        <span class="step-outcome"> · {t(result.error === "not_allowed" ? "stepRefused" : "stepFailed")}</span>
      )}
    </>
  );
  return (
    <Fold class={result?.error ? "step failed" : "step"} icon={icon} label={label}>
      <Verbatim title={call.name} text={argumentsOf(call)} />
      {result && <Outcome session={chat.id} result={result} />}
    </Fold>
  );
}

/** A batch of actions has a sentence for each, unless it is so long that its record came without them. */
export function sentencesOf({ tool, summary, detail: { steps } }: ResultRecord): string[] {
  const batch = tool === "app_interact" && Array.isArray(steps) ? (steps as { sentence: string }[]) : [];
  return batch.length ? batch.map(({ sentence }) => sentence) : [summary];
}

function argumentsOf({ malformed, arguments: given }: ToolCall): string {
  return malformed ?? JSON.stringify(given, null, 2);
}

function Outcome({ session, result: { seq, images } }: { session: string; result: ResultRecord }) {
  const [whole] = useHostQuery("records.get", { session, seq });
  return (
    <>
      {whole?.record.kind === "result" && <Verbatim title={t("stepResult")} text={whole.record.text} />}
      {images.map(({ path }) => (
        <Thumbnail key={path} session={session} path={path} label={t("stepImage")} />
      ))}
    </>
  );
}

function Verbatim({ title, text }: { title: string; text: string }) {
  return (
    <div class="code-block verbatim">
      <div class="code-head">
        <span class="clip grow">{title}</span>
        <CopyButton text={() => text} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <pre tabIndex={0}>{text}</pre>
    </div>
  );
}
