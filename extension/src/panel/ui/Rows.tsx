// The lists that settings are made of.
import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./Icon";

export function Group({ title, hint, children }: { title?: string; hint?: string; children: ComponentChildren }) {
  return (
    <section class="stack group">
      {title && <h2>{title}</h2>}
      {hint && <p class="muted small">{hint}</p>}
      {children}
    </section>
  );
}

export function Rows({ children }: { children: ComponentChildren }) {
  return <ul class="rows">{children}</ul>;
}

interface RowProps {
  icon?: IconName;
  title: string;
  detail?: string;
  /** Makes the whole row a button, so the children must then hold no control. */
  onOpen?: () => void;
  children?: ComponentChildren;
}

export function Row({ icon, title, detail, onOpen, children }: RowProps) {
  const content = (
    <>
      {icon && <Icon name={icon} />}
      <span class="row-text">
        <span>{title}</span>
        {detail && <span class="muted small">{detail}</span>}
      </span>
      {children}
    </>
  );
  return (
    <li>
      {onOpen ? (
        <button type="button" class="row" onClick={onOpen}>
          {content}
          <Icon name="chevron" />
        </button>
      ) : (
        <div class="row">{content}</div>
      )}
    </li>
  );
}
