import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon, type IconName } from "./Icon";

interface Props {
  class: string;
  icon?: IconName;
  label: ComponentChildren;
  startOpen?: boolean;
  /** Mounted only while open, so what they load is released on closing. */
  children: ComponentChildren;
}

export function Fold({ class: style, icon, label, startOpen = false, children }: Props) {
  const [open, setOpen] = useState(startOpen);
  return (
    <div class={`fold ${style}`}>
      <button type="button" class="fold-head" aria-expanded={open} onClick={() => setOpen(!open)}>
        {icon && <Icon name={icon} />}
        <span class="fold-label">{label}</span>
        <Icon name="chevron" />
      </button>
      {open && <div class="fold-body">{children}</div>}
    </div>
  );
}
