// What the panel shows while it has no host: which fault it is, and the command that mends it.

import type { HostState } from "../link";
import { retryHost } from "./host";
import { t } from "./i18n";
import { Button } from "./ui/Button";
import { Command } from "./ui/Copy";
import { Said } from "./ui/Said";

export type HostFault = Extract<HostState, { detail: string }>;

export function HostScreen({ fault: { state, detail } }: { fault: HostFault }) {
  return (
    <main class="screen host-screen">
      <div class="stack centered">
        <div class="stack hero" role="alert">
          <img src="icons/logo.svg" width="48" height="48" alt="" />
          <h1>{t(`host_${state}`)}</h1>
          <p class="muted">{t(`hostRemedy_${state}`)}</p>
        </div>
        <div class="stack group">
          <Command text={state === "crashed" ? "tabhand doctor" : "tabhand install"} />
          {state !== "missing" && (
            <p class="muted small hero">
              <Said text={detail} />
            </p>
          )}
        </div>
        {state === "client_too_old" ? (
          <Button kind="primary" icon="retry" onClick={() => chrome.runtime.reload()}>
            {t("reloadExtension")}
          </Button>
        ) : (
          <Button kind="primary" icon="retry" onClick={retryHost}>
            {t("tryAgain")}
          </Button>
        )}
      </div>
    </main>
  );
}
