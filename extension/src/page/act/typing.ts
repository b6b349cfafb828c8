// Readies the target for keys, and sends them itself unless the debugger will.
import type { Strokes } from "../../protocol.generated";
import { markSensitive } from "../dom/sensitive";
import { focusedElement } from "../dom/tree";
import { type Attempt, current } from "./attempt";
import { isFrame, isProxy, isReadOnly, isTextField, takesText } from "./controls";
import { commit, expectValue } from "./fill";
import { focusOn } from "./focus";
import { hasStrayed } from "./gate";
import { strike } from "./keyboard";
import { refusal } from "./refusal";
import { effects } from "./settle";
import { stakesOf } from "./stakes";
import { nextFrame, nextTask } from "./time";
import { heldBy, reading } from "./values";
import { judgeFill, judgeTyping } from "./verdict";

let hadFocus = false; // a window in the background may never have it

export function keepsKeys(): boolean {
  const focused = focusedElement();
  return !effects.leaving && !(focused && isFrame(focused)) && (document.hasFocus() || !hadFocus);
}

export async function keys({ strokes, trusted, text, replace, secret }: Strokes): Promise<void> {
  const attempt = current();
  const field = await takeFocus(attempt);
  if (typeof text === "string" && takesText(field)) {
    if (isReadOnly(field))
      throw refusal("read_only", "It is read-only. If it has a picker, click it and choose there.");
    expectTyped(attempt, text, replace);
  } else if (secret) throw refusal("bad_target", "A secret goes only into a text field.");
  if (trusted) {
    hadFocus = document.hasFocus();
    attempt.keysDue = strokes.flatMap(({ key, held }) => [...held, key].map((each) => each.key));
    return;
  }
  for (const stroke of strokes) {
    if (hasStrayed(attempt, stroke.key.key)) break;
    if (secret) markSensitive(focusedElement() ?? field);
    strike(stroke);
    await nextTask();
  }
}

async function takeFocus(attempt: Attempt): Promise<Element> {
  const { target } = attempt;
  const before = focusedElement();
  const taker = focusOn(target);
  if (!taker) throw refusal("refused", "It does not take keys. Click it, or press the key without a target.");
  const [judged, real] = [stakesOf(target, true), stakesOf(taker, true)];
  if (taker !== target && (real.sends || (real.presses && real.presses !== judged.presses))) {
    throw refusal("bad_target", "The keys would go to another control in it. Use that control's own ref.");
  }
  attempt.target = taker;
  if (taker !== before && takesText(taker)) {
    if (isTextField(taker)) taker.select();
    if (isTextField(taker) && taker.selectionStart !== null) taker.selectionStart = taker.value.length;
    else if (isTextField(taker)) getSelection()?.modify("move", "forward", "lineboundary");
    else if (!(taker instanceof HTMLInputElement)) getSelection()?.collapse(taker, taker.childNodes.length);
    await nextFrame();
  }
  return taker;
}

function expectTyped(attempt: Attempt, text: string, replace: boolean): void {
  const field = attempt.target;
  const before = heldBy(field);
  const native = isTextField(field) && !isProxy(field);
  const head = native ? before.slice(0, field.selectionStart ?? before.length) : before;
  const tail = native ? before.slice(field.selectionEnd ?? before.length) : "";
  const judge = (got: string) => (replace ? judgeFill(text, "", got) : judgeTyping(text, head, tail, before, got));
  expectValue(attempt, judge);
  if (replace) attempt.finish = () => commit(field);
  // A code is often split over boxes of one character, and the page moves the focus along them.
  const boxes = boxesFrom(field);
  if (boxes.length < 2) return;
  attempt.readBack = () => {
    const got = boxes.map(heldBy).join("");
    return reading(field, judgeFill(text, "", got.slice(0, text.length)), got);
  };
}

function boxesFrom(field: Element): Element[] {
  if (!(field instanceof HTMLInputElement) || field.maxLength !== 1) return [];
  const boxes = [...(field.getRootNode() as Document).querySelectorAll('input[maxlength="1"]')];
  return boxes.slice(boxes.indexOf(field));
}
