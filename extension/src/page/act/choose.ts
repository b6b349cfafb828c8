// Options, in a native list and in one that the page draws itself, and the state of toggles.
import type { Choices, Expectation } from "../../protocol.generated";
import { referredTo } from "../dom/labels";
import { nameOf, quote, shorten } from "../dom/names";
import { isOmitted, isSensitive } from "../dom/sensitive";
import { contains, lineage, queryAll } from "../dom/tree";
import { isVisible } from "../dom/visible";
import { onRelease } from "../visit";
import { attempt, current } from "./attempt";
import { checkedState, fieldBehind, isMixed, isTextField, within } from "./controls";
import { fire } from "./fill";
import { moveFocus } from "./focus";
import { widgetAround } from "./reach";
import { refusal } from "./refusal";
import { drawnText, reading } from "./values";
import { tidy } from "./verdict";

const OPTION =
  "[role=option], [role=menuitem], [role=menuitemradio], [role=menuitemcheckbox], [role=treeitem], [role=radio]";
const MOST_LISTED = 25;
const POPUP_DEPTH = 7;

const folded = (text: string): string => tidy(text).toLowerCase();

/** By exact label, exact value, or label in any case. A part of a label could be another option than was meant. */
function pick<T extends Element>(options: T[], wanted: string, label: (option: T) => string): T {
  const value = (option: T) => (option instanceof HTMLOptionElement ? option.value : option.getAttribute("value"));
  const found =
    options.find((option) => tidy(label(option)) === tidy(wanted)) ??
    options.find((option) => value(option) === wanted) ??
    options.find((option) => folded(label(option)) === folded(wanted));
  if (found) return found;
  const labels = options.filter((option) => !isSensitive(option)).map(label);
  const alike = labels.filter((each) => folded(each).includes(folded(wanted)));
  const listed = (alike.length ? alike : labels).slice(0, MOST_LISTED).map((each) => quote(shorten(each, 60)));
  const advice = options.length
    ? `None of its ${options.length} options is that. Use one like these.`
    : "It shows no options.";
  throw refusal("no_option", advice, listed.join(", "));
}

export function choose({ values }: Choices): void {
  const attempt = current();
  const list = attempt.target as HTMLSelectElement;
  if (!list.multiple && values.length !== 1) throw refusal("bad_value", "This list takes exactly one option.");
  const wanted = values.map((value) => pick([...list.options], value, (option) => option.label));
  if (wanted.some((option) => option.matches(":disabled"))) throw refusal("disabled", "That option is disabled.");
  const state = (options: Iterable<HTMLOptionElement>) =>
    JSON.stringify([...new Set([...options].map((each) => `${each.value} ${each.label}`))].sort());
  const [before, after] = [state(list.selectedOptions), state(wanted)];
  moveFocus(list);
  for (const option of list.options)
    if (list.multiple || wanted.includes(option)) option.selected = wanted.includes(option);
  fire(list, "input");
  fire(list, "change");
  attempt.readBack = () => {
    const now = state(list.selectedOptions);
    return reading(list, now === after ? "held" : now === before ? "undone" : "changed");
  };
}

let drawn: { list: Element; widget: Element; searchBox?: Element } | undefined;

onRelease(() => {
  drawn = undefined;
});

/** An option on show in the list that was aimed at last. */
export function findOption(wanted: string): Element {
  return pick(shownOptions(), wanted, nameOf);
}

/** The empty text field in the popup that the list has opened. The page's other fields are never in that. */
export function findSearchBox(): Element {
  const [option] = shownOptions();
  const list = drawn?.list;
  const isBox = (each: Element) => isTextField(each) && !each.value && isVisible(each) && !isSensitive(each);
  const start = option ?? (list && ownersOf(list)[1]);
  const around = start && list ? [...lineage(start)].slice(0, POPUP_DEPTH).filter((at) => !contains(at, list)) : [];
  const popup = around.find((at) => /absolute|fixed/.test(getComputedStyle(at).position));
  const box = popup && within(popup).find(isBox);
  if (!box || !drawn) throw refusal("no_option", "It has no search box.");
  drawn.searchBox = box;
  return box;
}

function ownersOf(list: Element): Element[] {
  return [list, ...["aria-controls", "aria-owns"].flatMap((name) => referredTo(list, name))];
}

function shownOptions(): Element[] {
  const last = attempt?.target;
  if (last && !last.matches(OPTION) && last !== drawn?.searchBox) drawn = { list: last, widget: widgetAround(last) };
  const owners = drawn ? ownersOf(drawn.list) : [];
  const shown = queryAll(OPTION).filter((option) => isVisible(option) && !isOmitted(option));
  const own = shown.filter((option) => owners.some((owner) => contains(owner, option)));
  // Without a stated link, only a list that has opened can be told to be this one's.
  const open = drawn?.list.ariaExpanded !== "false";
  return own.length || !open ? own : shown.filter((option) => option.role !== "radio");
}

export function isChosen(option: Element): boolean {
  return (
    option.ariaChecked === "true" || (option.ariaSelected === "true" && !!option.closest("[aria-multiselectable=true]"))
  );
}

export function expectState({ checked, chosen }: Expectation): void {
  const attempt = current();
  const { target } = attempt;
  if (typeof checked === "boolean") {
    const toggle = fieldBehind(target);
    const root = toggle.getRootNode() as Document | ShadowRoot;
    attempt.readBack = () => {
      const now = toggle.isConnected || !toggle.id ? toggle : (root.getElementById(toggle.id) ?? toggle);
      if (isMixed(now)) return { verdict: "undone", value: "mixed" };
      if (checkedState(now) === checked) return { verdict: "held", value: null };
      return now.isConnected
        ? { verdict: "undone", value: checked ? "unchecked" : "checked" }
        : { verdict: "gone", value: null };
    };
  } else if (typeof chosen === "string" && drawn) {
    const { list, widget } = drawn;
    const label = folded(nameOf(target));
    attempt.readBack = () => {
      if (!widget.isConnected) return { verdict: "gone", value: null };
      const inside = contains(widget, target) && isVisible(target);
      const marked =
        target.isConnected && (target.ariaChecked === "true" || (target.ariaSelected === "true" && inside));
      const text = `${isTextField(list) ? list.value : ""} ${inside ? "" : drawnText(widget)}`.trim();
      const shows = !!text && (folded(text).includes(label) || label.startsWith(`${folded(text)} `));
      return reading(list, marked || isChosen(target) || shows ? "held" : "refused", text);
    };
  }
}
