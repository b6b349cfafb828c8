// What the current run is doing, for the eye and for screen readers.
import { useEffect, useRef, useState } from "preact/hooks";
import { isActive } from "../../run-status";
import { formatSeconds } from "../format";
import { t } from "../i18n";
import type { Chat } from "../state/chat";
import { announce } from "../toast";

const SPOKEN_CHARS = 600;
const QUICK_SECONDS = 3; // a clock on anything quicker would only flicker

export function Status({ chat }: { chat: Chat }) {
  const run = chat.current.value;
  const state = `${run?.id} ${run?.status}`;
  const spoken = useRef(state);
  useEffect(() => {
    // A card announces itself.
    if (run && spoken.current !== state && run.status !== "waiting") {
      announce(`${t(`status_${run.status}`)}. ${run.status === "completed" ? answerOf(chat) : run.reason}`);
    }
    spoken.current = state;
  }, [state]);
  if (!run || !isActive(run)) return null;
  return (
    <p class={`status ${run.status}`}>
      <span class="pulse" />
      <span>{t(`status_${run.status}`)}</span>
      {run.status !== "waiting" && <Clock since={run.started} />}
    </p>
  );
}

function answerOf(chat: Chat): string {
  const last = chat.log.records.peek().at(-1);
  if (last?.kind !== "turn") return "";
  const { content } = Object.assign(document.createElement("template"), {
    innerHTML: last.html.slice(0, SPOKEN_CHARS * 4),
  });
  return content.textContent.slice(0, SPOKEN_CHARS);
}

function Clock({ since }: { since: number }) {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = now / 1000 - since;
  return seconds < QUICK_SECONDS ? null : <span class="clock">{formatSeconds(seconds)}</span>;
}
