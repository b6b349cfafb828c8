import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { AppCards } from "../../apps/slots";
import { t } from "../i18n";
import type { Chat } from "../state/chat";
import { showFailure } from "../toast";
import { Button, IconButton } from "../ui/Button";
import { Follower } from "./follow";
import { groupByRun } from "./group";
import { PendingMessage } from "./Message";
import { Run } from "./Run";

const LOAD_AHEAD = "600px";

export function Transcript({ chat }: { chat: Chat }) {
  const scroller = useRef<HTMLElement>(null);
  const follower = useMemo(() => new Follower(), []);
  const records = chat.log.records.value;
  const groups = useMemo(() => groupByRun(records), [records]);
  useLayoutEffect(() => follower.attach(scroller.current as HTMLElement), []);
  useLayoutEffect(() => chat.sends.subscribe(() => follower.resume()), []);
  useSteadyWhenOlderArrive(scroller.current, records[0]?.seq);

  const current = chat.current.value;
  // The message that starts a run waits in the queue too, while its page is read.
  const queued = chat.busy.value ? chat.queued.value : [];
  const begun = groups.some(({ id }) => id === current?.id);
  // A run may have no record yet, or never get one, as a compaction that failed.
  const shown = current && !begun ? [...groups, { id: current.id, parts: [] }] : groups;
  const lastMessage = records.findLast((record) => record.kind === "user");
  const olderBefore = chat.log.olderBefore;
  return (
    <div class="transcript-frame">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <section ref={scroller} class="transcript" aria-label={t("transcript")} tabIndex={0}>
        <div class="column">
          <AppCards where={({ run }) => !run} />
          {olderBefore && <Older key={olderBefore} chat={chat} />}
          {shown.map((group) => (
            <Run key={group.id} chat={chat} group={group} newest={group === groups.at(-1)} lastMessage={lastMessage} />
          ))}
          {queued.map((text, at) => (
            <PendingMessage key={at} text={text} note={begun || at > 0 ? t("queued") : ""} />
          ))}
        </div>
      </section>
      <ToEnd follower={follower} />
    </div>
  );
}

/** The browser's own scroll anchoring does nothing at the very top. */
function useSteadyWhenOlderArrive(scroller: HTMLElement | null, firstSeq: number | undefined): void {
  const fromEnd = useMemo(() => scroller && scroller.scrollHeight - scroller.scrollTop, [firstSeq]);
  useLayoutEffect(() => {
    if (scroller && fromEnd) scroller.scrollTop = scroller.scrollHeight - fromEnd;
  }, [firstSeq]);
}

function Older({ chat }: { chat: Chat }) {
  const holder = useRef<HTMLDivElement>(null);
  const load = () => chat.loadOlder().catch(showFailure);
  useEffect(() => {
    const element = holder.current as HTMLElement;
    const sight = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && load(), {
      root: element.closest(".transcript"),
      rootMargin: LOAD_AHEAD,
    });
    sight.observe(element);
    return () => sight.disconnect();
  }, []);
  return (
    <div ref={holder} class="older">
      <Button kind="quiet" onClick={load}>
        {t("showEarlier")}
      </Button>
    </div>
  );
}

function ToEnd({ follower }: { follower: Follower }) {
  if (follower.following.value) return null;
  return (
    <div class="to-end">
      <IconButton icon="down" label={t("toLatest")} onClick={() => follower.resume()} />
    </div>
  );
}
