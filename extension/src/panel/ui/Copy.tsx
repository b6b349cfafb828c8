import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n";
import { announce, showFailure } from "../toast";
import { IconButton } from "./Button";

const CONFIRM_MS = 1500;

export function CopyButton({ text, label = t("copy") }: { text: () => string; label?: string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    announce(t("copied"));
    const timer = setTimeout(() => setCopied(false), CONFIRM_MS);
    return () => clearTimeout(timer);
  }, [copied]);
  const copy = () => navigator.clipboard.writeText(text()).then(() => setCopied(true), showFailure);
  return <IconButton small icon={copied ? "check" : "copy"} label={label} onClick={copy} />;
}

/** A line to run in a terminal. */
export function Command({ text }: { text: string }) {
  return (
    <div class="command">
      <code class="grow">{text}</code>
      <CopyButton text={() => text} />
    </div>
  );
}
