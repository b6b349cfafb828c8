import type { ComponentChildren } from "preact";
import { Icon } from "./Icon";

const ICONS = { plain: "info", danger: "alert", success: "check" } as const;

interface Props {
  tone?: keyof typeof ICONS;
  /** Reads it out on appearing. */
  live?: boolean;
  children: ComponentChildren;
}

export function Notice({ tone = "plain", live, children }: Props) {
  return (
    <div class={`notice ${tone}`} role={live ? "alert" : undefined}>
      <Icon name={ICONS[tone]} />
      <div class="stack grow">{children}</div>
    </div>
  );
}
