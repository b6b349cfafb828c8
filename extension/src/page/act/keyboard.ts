// Synthetic keys. A browser does nothing for them by itself, so what it would do is done here.
import type { Key, Stroke } from "../../protocol.generated";
import { closest, focusedElement, queryAll } from "../dom/tree";
import { isVisible } from "../dom/visible";
import { IN_FIREFOX } from "../firefox";
import { isReadOnly, isTextField, kindOf } from "./controls";
import { FOCUSABLE, moveFocus } from "./focus";
import { nearestScroller } from "./scroll";
import { submitterOf } from "./stakes";

const [ALT, CONTROL, META, SHIFT] = [1, 2, 4, 8];
const LINE_PIXELS = 40;
const COMMANDS = {
  insertText: "insertText",
  insertParagraph: "insertParagraph",
  insertLineBreak: "insertLineBreak",
  deleteContentBackward: "delete",
  deleteContentForward: "forwardDelete",
};
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

function focused(): HTMLElement {
  return (focusedElement() ?? document.body) as HTMLElement;
}

/** Edits at the caret. Editors that take over `beforeinput` do it themselves. */
export function edit(inputType: keyof typeof COMMANDS, data?: string): void {
  const init = { inputType, data, bubbles: true, cancelable: true, composed: true };
  // In Firefox an extension's command fires the event by itself.
  if (IN_FIREFOX || focused().dispatchEvent(new InputEvent("beforeinput", init)))
    document.execCommand(COMMANDS[inputType], false, data);
}

function send(type: string, { key, code, number }: Key, modifiers: number): boolean {
  const charCode = type === "keypress" ? (key === "Enter" ? 13 : key.codePointAt(0)) : 0;
  const event = new KeyboardEvent(type, {
    ...{ key, code, charCode, keyCode: charCode || number, which: charCode || number },
    ...{ altKey: !!(modifiers & ALT), ctrlKey: !!(modifiers & CONTROL) },
    ...{ metaKey: !!(modifiers & META), shiftKey: !!(modifiers & SHIFT) },
    ...{ bubbles: true, cancelable: true, composed: true, view: window },
  });
  return focused().dispatchEvent(event);
}

export function strike(stroke: Stroke): void {
  const { key, held, modifiers, text } = stroke;
  for (const each of held) send("keydown", each, modifiers);
  if (send("keydown", key, modifiers) && (!text || send("keypress", key, modifiers))) byDefault(stroke);
  send("keyup", key, modifiers);
  for (const each of held.toReversed()) send("keyup", each, 0);
}

/** A letter with the system's command key, or Backspace. */
export function pressShortcut(key: "a" | "Backspace", command = ""): void {
  const modifiers = command ? (/Mac/.test(navigator.platform) ? META : CONTROL) : 0;
  strike({
    key: command ? { key, code: "KeyA", number: 65 } : { key, code: key, number: 8 },
    modifiers,
    command,
    held: [],
    text: "",
  });
}

function byDefault({ key: { key }, modifiers, text, command }: Stroke): void {
  const target = focused();
  const writing = isTextField(target) || kindOf(target) === "editor";
  if (command) document.execCommand(command);
  else if (key === "Tab") tab(target, modifiers & SHIFT ? -1 : 1);
  else if (key === "Escape") dismiss();
  else if (key === "Enter") {
    if (text) enter(target, !!(modifiers & SHIFT));
  } else if (writing) write(target, key, text, !!(modifiers & SHIFT));
  else if (key === " " && target.matches("button, summary, input")) target.click();
  else if (!adjust(target, key)) scrollFor(target, key);
}

function enter(target: HTMLElement, shifted: boolean): void {
  if (target instanceof HTMLTextAreaElement) edit("insertLineBreak");
  else if (target.isContentEditable) edit(shifted ? "insertLineBreak" : "insertParagraph");
  else if (
    target.matches("a[href], button, summary, input:is([type=submit], [type=button], [type=reset], [type=image])")
  ) {
    target.click();
  } else if (target instanceof HTMLInputElement) {
    target.dispatchEvent(new Event("change", { bubbles: true }));
    if (!target.form) return;
    const submitter = submitterOf(target.form);
    if (submitter) submitter.click();
    else if ([...target.form.querySelectorAll("input")].filter(isTextField).length <= 1) {
      HTMLFormElement.prototype.requestSubmit.call(target.form);
    }
  }
}

function write(field: HTMLElement, key: string, text: string, extend: boolean): void {
  if (isReadOnly(field)) return;
  if (text) edit("insertText", text);
  else if (key === "Backspace") edit("deleteContentBackward");
  else if (key === "Delete") edit("deleteContentForward");
  else if (/^(Arrow|Home|End)/.test(key) && !adjust(field, key)) {
    const direction = key === "Home" || STEPS[key] === -1 ? "backward" : "forward";
    const unit = /Up|Down/.test(key) ? "line" : key in STEPS ? "character" : "lineboundary";
    getSelection()?.modify(extend ? "extend" : "move", direction, unit);
  }
}

/** Arrow keys in a number, a range, a list or a group of radio buttons. */
function adjust(target: HTMLElement, key: string): boolean {
  const step = STEPS[key] ?? 0;
  const upright = /Up|Down/.test(key);
  const type = target instanceof HTMLInputElement ? target.type : "";
  const input = target as HTMLInputElement;
  if (target instanceof HTMLSelectElement && step) {
    const usable = [...target.options].filter((option) => !option.disabled || option.selected);
    const next = usable[usable.findIndex((option) => option.selected) + step];
    if (next) target.selectedIndex = next.index;
  } else if (type === "range" && /^(Home|End)$/.test(key)) {
    input.value = key === "Home" ? input.min || "0" : input.max || "100";
  } else if (step && (type === "range" || (type === "number" && upright))) {
    const by = upright ? -step : step;
    if (input.step === "any") input.valueAsNumber = (input.valueAsNumber || 0) + by;
    else input.stepUp(by);
  } else if (step && type === "radio") {
    const radios = queryAll("input[type=radio]:enabled") as HTMLInputElement[];
    const group = radios.filter((radio) => radio.name === input.name && radio.form === input.form);
    const next = group.at((group.indexOf(input) + step) % group.length) ?? input;
    moveFocus(next);
    next.click();
    return true;
  } else return false;
  for (const name of ["input", "change"]) target.dispatchEvent(new Event(name, { bubbles: true }));
  return true;
}

function scrollFor(target: Element, key: string): void {
  const across = /Left|Right/.test(key);
  const scroller = nearestScroller(target, across);
  if (!scroller) return;
  const [view, all] = [scroller.clientHeight * 0.875, scroller.scrollHeight];
  const by = { PageDown: view, " ": view, PageUp: -view, End: all, Home: -all }[key] ?? (STEPS[key] ?? 0) * LINE_PIXELS;
  scroller.scrollBy({ [across ? "left" : "top"]: by, behavior: "instant" });
}

function tab(from: HTMLElement, step: number): void {
  const modal = closest(from, "dialog:modal");
  const stops = (queryAll(FOCUSABLE) as HTMLElement[])
    .filter((each) => each === from || ((each.tabIndex >= 0 || each.isContentEditable) && isVisible(each)))
    .filter((each) => !each.matches(":disabled") && !closest(each, "[inert]") && (!modal || modal.contains(each)))
    .sort((one, other) => order(one) - order(other));
  const at = stops.indexOf(from);
  const next = stops.at(at < 0 ? Math.min(step, 0) : (at + step) % stops.length) ?? null;
  moveFocus(next);
  if (next instanceof HTMLInputElement) next.select();
}

function order(stop: HTMLElement): number {
  return stop.tabIndex > 0 ? stop.tabIndex : 2 ** 16;
}

function dismiss(): void {
  const popover = queryAll(':popover-open:not([popover="manual"])').at(-1) as HTMLElement | undefined;
  const dialog = queryAll("dialog:modal").at(-1) as HTMLDialogElement | undefined;
  if (popover) popover.hidePopover();
  else if (dialog?.dispatchEvent(new Event("cancel", { cancelable: true }))) dialog.close();
}
