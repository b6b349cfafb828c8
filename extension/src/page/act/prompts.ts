// Without the debugger an open dialog would stop the page and every tool. So during an action it is answered at once:
// as the batch's next step says, or else with no.
import type { PlannedAnswer, Prompt } from "../../protocol.generated";
import { withoutSecrets } from "../dom/sensitive";
import { onRelease } from "../visit";
import { attempt } from "./attempt";
import { ANSWERED, ASKED, type Asked, say } from "./hook-line";

const LONGEST_TEXT = 2_000;
const MOST_PROMPTS = 5;

let planned: PlannedAnswer | undefined;
let prompts: Prompt[] = [];

export function standBy(answer: PlannedAnswer): void {
  planned = answer;
}

export function standDown(): Prompt[] {
  const heard = prompts.map((each) => ({ ...each, text: withoutSecrets(each.text).slice(0, LONGEST_TEXT) }));
  [planned, prompts] = [undefined, []];
  return heard;
}

export function notePrompt(kind: Prompt["kind"], text: string, accepted = false): void {
  if (planned && prompts.length < MOST_PROMPTS) prompts.push({ kind, text, accepted });
}

function answer(event: Event): void {
  const { kind, text }: Asked = JSON.parse((event as CustomEvent<string>).detail);
  if (kind === "chooser") {
    if (attempt?.onChooser || attempt?.pointerDue) say(ANSWERED, { accept: true, text: null });
  } else if (planned && kind === "popup") notePrompt(kind, String(text));
  else if (planned && /^(alert|confirm|prompt)$/.test(kind)) {
    notePrompt(kind, String(text), planned.accept);
    say(ANSWERED, { accept: planned.accept, text: kind === "prompt" ? planned.text : null });
    if (kind !== "alert") planned = { accept: false, text: null }; // one answer is for one question
  }
}

export function watchPrompts(): void {
  addEventListener(ASKED, answer);
}

onRelease(standDown);
