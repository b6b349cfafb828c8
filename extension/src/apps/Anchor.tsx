// A place where a page can be shown. It owns no frame: it borrows one, and gives it back before it goes.
import { useLayoutEffect, useRef } from "preact/hooks";
import { host } from "../panel/host";
import { t } from "../panel/i18n";
import { Icon } from "../panel/ui/Icon";
import { sessionId } from "../panel/view";
import type { AppCard } from "../protocol.generated";
import { DEFAULT_HEIGHT } from "./frames/height";
import { stage } from "./state";

const anchors = new Set<{ page: string }>();
let reporting = false;

/** After the render, so that a move from card to pane is never reported as a moment of being hidden. */
function report(): void {
  if (reporting) return;
  reporting = true;
  queueMicrotask(() => {
    reporting = false;
    host.notify("apps.anchors", { session: sessionId.peek(), pages: [...anchors].map(({ page }) => page) });
  });
}

export function Anchor({ card, inline, onScreen }: { card: AppCard; inline?: boolean; onScreen: boolean }) {
  const element = useRef<HTMLDivElement>(null);
  const frame = card.state === "live" ? stage.value?.frames.value.get(card.instance) : undefined;
  useLayoutEffect(() => {
    if (!onScreen) return;
    const anchor = { page: card.page };
    anchors.add(anchor);
    report();
    return () => {
      anchors.delete(anchor);
      report();
    };
  }, [card.page, onScreen]);
  useLayoutEffect(
    () => (onScreen && frame && element.current ? stage.peek()?.show(frame, element.current) : undefined),
    [frame, onScreen],
  );
  return (
    <div class="app-anchor" style={inline ? { height: `${frame?.height.value ?? DEFAULT_HEIGHT}px` } : undefined}>
      {!frame && (
        <p class="app-waiting muted small">
          <Icon name="spinner" />
          {t("appStarting")}
        </p>
      )}
      <div ref={element} class="app-socket" />
    </div>
  );
}
