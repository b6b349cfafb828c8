import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n";
import { useEscape } from "../layers";
import { IconButton } from "./Button";

interface Props {
  title: string;
  onBack(): void;
  footer?: ComponentChildren;
  children: ComponentChildren;
}

/** A screen that covers the chat. */
export function Screen({ title, onBack, footer, children }: Props) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEscape(onBack);
  useLayoutEffect(() => heading.current?.focus(), [title]);
  return (
    <main class="screen">
      <div class="header">
        <IconButton icon="back" label={t("back")} onClick={onBack} />
        <h1 ref={heading} class="clip" tabIndex={-1}>
          {title}
        </h1>
      </div>
      <div class="page" key={title}>
        <div class="stack">{children}</div>
      </div>
      {footer}
    </main>
  );
}
