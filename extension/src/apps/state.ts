// What the host says about the pages of this panel's chat. It is in the panel's first load, so it stays small.
import { computed, effect, signal } from "@preact/signals";
import { host, hostState } from "../panel/host";
import { showFailure } from "../panel/toast";
import { screen, sessionId } from "../panel/view";
import type { AppsView } from "../protocol.generated";
import type { Stage } from "./frames/stage";

const latest = signal<AppsView>();
let loading: Promise<Stage> | undefined;

export const apps = computed(() => (latest.value?.session === sessionId.value ? latest.value : undefined));
export const hasCards = computed(() => Boolean(apps.value?.cards.length));
export const paneOpen = computed(() => Boolean(apps.value?.current));
export const stage = signal<Stage>();

/** Callbacks on the one promise run in the order that they were added, so an unmount never overtakes its mount. */
function loadStage(): Promise<Stage> {
  loading ??= import("./frames/stage").then(({ Stage }) => {
    stage.value = new Stage(host);
    return stage.value;
  });
  return loading;
}

host.listen("apps.changed", (view) => {
  latest.value = view;
  if (view.cards.length) void loadStage();
});
host.listen("apps.mount", (mount) => void loadStage().then((loaded) => loaded.mount(mount)));
host.listen("apps.unmount", ({ instance }) => void loadStage().then((loaded) => loaded.unmount(instance)));

effect(() => {
  if (hostState.value.state !== "ready") {
    latest.value = undefined;
    void loading?.then((loaded) => loaded.clear());
  } else if (sessionId.value && screen.value === "chat") {
    // Coming back from the settings asks again, since the servers may have changed there.
    host.call("apps.watch", { session: sessionId.value }).catch(showFailure);
  }
});
