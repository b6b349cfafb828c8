// A button that opens a menu, with the keyboard behaviour of the ARIA menu button pattern.
import { type ComponentChildren, createContext } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useEscape } from "../layers";
import { Icon, type IconName } from "./Icon";

const MARGIN = 8;
const GAP = 4;
const CloseMenu = createContext(() => {});

interface MenuProps {
  label: string;
  /** What the button shows. */
  face: ComponentChildren;
  class?: string;
  /** Rendered only while the menu is open. */
  children: ComponentChildren;
}

export function Menu({ label, face, class: style = "icon-button", children }: MenuProps) {
  const [open, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const close = (): void => {
    setOpen(false);
    button.current?.focus();
  };
  useEscape(close, open);
  return (
    <>
      <button
        ref={button}
        type="button"
        class={style}
        aria-label={label}
        title={label}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        {face}
      </button>
      {open && button.current && (
        <CloseMenu.Provider value={close}>
          <Popup label={label} anchor={button.current} onLeave={() => setOpen(false)}>
            {children}
          </Popup>
        </CloseMenu.Provider>
      )}
    </>
  );
}

interface PopupProps {
  label: string;
  anchor: HTMLElement;
  onLeave(): void;
  children: ComponentChildren;
}

function Popup({ label, anchor, onLeave, children }: PopupProps) {
  const popup = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const menu = popup.current as HTMLElement;
    menu.showPopover();
    place(menu, anchor);
    (menu.querySelector<HTMLElement>("[role=menuitemradio][aria-checked=true]") ?? itemsOf(menu)[0])?.focus();
    const resizing = new ResizeObserver(() => place(menu, anchor));
    resizing.observe(menu);
    resizing.observe(document.body);
    return () => resizing.disconnect();
  }, []);
  const leaveIfOutside = ({ relatedTarget }: FocusEvent): void => {
    if (relatedTarget !== anchor && !popup.current?.contains(relatedTarget as Node)) onLeave();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const items = itemsOf(popup.current as HTMLElement);
    const at = items.indexOf(document.activeElement as HTMLElement);
    const next = { ArrowDown: (at + 1) % items.length, ArrowUp: Math.max(at, 0) - 1, Home: 0, End: -1 }[event.key];
    if (event.key === "Tab") {
      anchor.focus(); // so that Tab goes on from the button
      onLeave();
    } else if (next !== undefined) {
      event.preventDefault();
      items.at(next)?.focus();
    }
  };
  return (
    <div
      ref={popup}
      popover="manual"
      class="menu"
      role="menu"
      aria-label={label}
      tabIndex={-1}
      onKeyDown={onKeyDown}
      onFocusOut={leaveIfOutside}
    >
      {children}
    </div>
  );
}

function itemsOf(menu: HTMLElement): HTMLElement[] {
  return [...menu.querySelectorAll<HTMLElement>(".menu-item")];
}

/** On the roomier side of the anchor, and always inside the panel. */
function place(menu: HTMLElement, anchor: HTMLElement): void {
  const { top, bottom, left, right } = anchor.getBoundingClientRect();
  const above = top > innerHeight - bottom;
  const wanted = left > innerWidth / 2 ? right - menu.offsetWidth : left;
  menu.style.left = `${Math.max(MARGIN, Math.min(wanted, innerWidth - menu.offsetWidth - MARGIN))}px`;
  menu.style.top = above ? "" : `${bottom + GAP}px`;
  menu.style.bottom = above ? `${innerHeight - top + GAP}px` : "";
  menu.style.maxHeight = `${(above ? top : innerHeight - bottom) - GAP - MARGIN}px`;
}

interface ItemProps {
  label: string;
  detail?: string;
  icon?: IconName;
  /** Makes it one of several choices, or with `toggle` a switch of its own. */
  checked?: boolean;
  toggle?: boolean;
  danger?: boolean;
  disabled?: boolean;
  onChoose(): void;
}

export function MenuItem({ label, detail, icon, checked, toggle, danger, disabled, onChoose }: ItemProps) {
  const close = useContext(CloseMenu);
  const choose = (): void => {
    if (disabled) return;
    close();
    onChoose();
  };
  const choice = { role: toggle ? "menuitemcheckbox" : "menuitemradio", "aria-checked": checked } as const;
  const role = checked === undefined ? ({ role: "menuitem" } as const) : choice;
  return (
    <button
      type="button"
      class={`menu-item ${danger ? "danger" : ""}`}
      aria-disabled={disabled}
      onClick={choose}
      {...role}
    >
      {icon && <Icon name={icon} />}
      <span class="grow">
        <span class="clip">{label}</span>
        {detail && <span class="clip muted small">{detail}</span>}
      </span>
      {checked && <Icon name="check" />}
    </button>
  );
}
