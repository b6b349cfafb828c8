import { useEffect } from "preact/hooks";
import { t } from "../i18n";
import { announcement, toast } from "../toast";
import { IconButton } from "./Button";
import { Icon } from "./Icon";
import { Said } from "./Said";

const SUCCESS_MS = 3000;
const FAILURE_MS = 15_000;

function dismiss(): void {
  toast.value = undefined;
}

function raise(element: HTMLElement | null): void {
  element?.showPopover();
}

export function Toast() {
  const shown = toast.value;
  useEffect(() => {
    if (!shown) return;
    const timer = setTimeout(dismiss, shown.failed ? FAILURE_MS : SUCCESS_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <aside aria-label={t("notices")}>
      <p class="unseen" role="status">
        {announcement}
      </p>
      {shown && (
        <div class="toast" popover="manual" ref={raise}>
          <Icon name={shown.failed ? "alert" : "check"} />
          <span class="grow">
            <Said text={shown.text} />
          </span>
          <IconButton small icon="close" label={t("dismiss")} onClick={dismiss} />
        </div>
      )}
    </aside>
  );
}
