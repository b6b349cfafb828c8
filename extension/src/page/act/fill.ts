// Puts text into a field. The browser's own editing commands do it, so the page gets trusted input events, and the
// text can reach no other document than this one.
import type { Reading, Text } from "../../protocol.generated";
import { markSensitive } from "../dom/sensitive";
import { closest, focusedElement } from "../dom/tree";
import { type Attempt, current } from "./attempt";
import { isProxy, isReadOnly, isTextField, kindOf } from "./controls";
import { focusOn, leave } from "./focus";
import { edit, pressShortcut } from "./keyboard";
import { refusal } from "./refusal";
import { effects } from "./settle";
import { nextFrame, nextTask } from "./time";
import { pasteOf } from "./transfer";
import { heldBy, reading } from "./values";
import { judgeEditor, judgeFill } from "./verdict";

const SUGGESTS =
  "[role=combobox], [role=searchbox], [type=search], [list], [aria-autocomplete=list], [aria-autocomplete=both]";
const CHOICE = "li, [role=option]";
const LIKENESS = ["type", "name", "placeholder", "aria-label"];
const FORMATS: Record<string, string> = {
  date: "2031-03-17",
  time: "14:30",
  "datetime-local": "2031-03-17T14:30",
  month: "2031-03",
  week: "2031-W11",
  color: "#3366ff",
  range: "40",
  number: "12.5",
};

const filled = new WeakSet<Element>();

export async function put({ text, secret }: Text): Promise<void> {
  const attempt = current();
  const field = attempt.target;
  if (isReadOnly(field)) throw refusal("read_only", "It is read-only. If it has a picker, click it and choose there.");
  const value = field instanceof HTMLInputElement && field.type in FORMATS ? wellFormed(field, text) : text;
  if (secret) markSensitive(field);
  // A field that opened for one edit, with the focus in it, may close when it is left.
  const passing = focusedElement() === field && !closest(field, "form, dialog, [role=dialog]") && !filled.has(field);
  filled.add(field);
  const before = heldBy(field);
  if (!focusOn(field)) throw refusal("refused", "It does not take the focus. Click it, and see what opens.");
  const editor = kindOf(field) === "editor" || isProxy(field);
  expectValue(attempt, (got) =>
    editor ? judgeEditor(value, before, got, isProxy(field)) : judgeFill(value, before, got),
  );
  if (editor) return replaceInEditor(field, value);
  if (kindOf(field) === "picker") setValue(field as HTMLInputElement, value);
  else await replaceInField(field, value);
  await nextTask();
  if (field.matches(SUGGESTS) || passing || effects.added.some(offersChoices)) fire(field, "change");
  else commit(field);
}

function offersChoices(added: Element): boolean {
  const offered = added.matches(CHOICE) || added.querySelector(CHOICE) || getComputedStyle(added).cursor === "pointer";
  return !!offered && added.getBoundingClientRect().height > 1 && !closest(added, "[role=alert], [aria-live]");
}

export function expectValue(attempt: Attempt, judge: (got: string) => Reading["verdict"]): void {
  let field = attempt.target;
  const root = field.getRootNode() as Document | ShadowRoot;
  const likeness = (at: Element) => LIKENESS.map((name) => at.getAttribute(name)).join();
  const alike = () => [...root.querySelectorAll("input, textarea")].filter((at) => likeness(at) === likeness(field));
  const earlier = alike();
  attempt.readBack = () => {
    // Some pages draw a field anew at each change.
    if (!field.isConnected) {
      const now = alike();
      const inItsPlace = !field.id && now.length === earlier.length && now[earlier.indexOf(field)];
      field = (field.id && root.getElementById(field.id)) || inItsPlace || field;
    }
    return field.isConnected ? reading(field, judge(heldBy(field))) : { verdict: "gone", value: null };
  };
}

/** The browser fires `change` as a field is left, except Chromium in a window without the focus. */
export function commit(field: Element): void {
  let owed = !document.hasFocus() && isTextField(field);
  const hear = () => (owed = false);
  field.addEventListener("change", hear);
  leave(field, () => owed && fire(field, "change"));
  field.removeEventListener("change", hear);
}

export function fire(field: Element, type: "input" | "change"): void {
  field.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

/** A browser empties such a field when given a value in another form, so that is tried on a spare one. */
function wellFormed(field: HTMLInputElement, text: string): string {
  const value = field.type === "datetime-local" ? text.trim().replace(" ", "T") : text.trim();
  const spare = Object.assign(document.createElement("input"), {
    type: field.type === "range" ? "number" : field.type,
  });
  spare.value = value;
  const fits =
    field.type === "color" ? /^#[\da-f]{6}$/i.test(value) : spare.value || (!value && field.type !== "range");
  if (fits) return field.type === "datetime-local" ? spare.value : value;
  throw refusal("bad_value", `This ${field.type} field takes a value like ${FORMATS[field.type]}.`);
}

function setValue(field: HTMLInputElement, value: string): void {
  field.value = value;
  fire(field, "input");
  fire(field, "change");
}

async function replaceInField(field: Element, text: string): Promise<void> {
  await nextTask(); // a mask may place the caret just after the focus comes
  checkFocus(field);
  (field as HTMLInputElement).select();
  if (text) edit("insertText", text);
  else if (heldBy(field)) edit("deleteContentBackward");
}

function checkFocus(field: Element): void {
  if (focusedElement() !== field) throw refusal("refused", "The page moved the focus away. Look at what it opened.");
}

/** Editors keep their own model of the text and the selection, and all of them handle select-all and paste. */
async function replaceInEditor(editor: Element, text: string): Promise<void> {
  await nextFrame();
  pressShortcut("a", "selectAll");
  await nextFrame().then(nextTask); // `selectionchange` comes later
  checkFocus(editor);
  if (!text) return pressShortcut("Backspace");
  const before = heldBy(editor);
  const unhandled = editor.dispatchEvent(pasteOf(text));
  if (unhandled && heldBy(editor) === before && focusedElement() === editor) edit("insertText", text);
  await nextFrame();
}
