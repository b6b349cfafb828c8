import type { ComponentProps } from "preact";
import { Icon, type IconName } from "./Icon";

type NativeProps = Omit<ComponentProps<"button">, "class" | "icon" | "label">;

export function Button({
  kind,
  icon,
  children,
  ...native
}: NativeProps & { kind?: "primary" | "danger" | "quiet"; icon?: IconName }) {
  return (
    <button type="button" class={`button ${kind ?? ""}`} {...native}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function IconButton({
  icon,
  label,
  small,
  ...native
}: NativeProps & { icon: IconName; label: string; small?: boolean }) {
  return (
    <button type="button" class={`icon-button ${small ? "small" : ""}`} aria-label={label} title={label} {...native}>
      <Icon name={icon} />
    </button>
  );
}
