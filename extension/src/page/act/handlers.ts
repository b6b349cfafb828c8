import type { Settle, Settled } from "../../protocol.generated";
import { withRefs } from "../dom/refs";
import type { PageHandlers, Visit } from "../visit";
import { aim, through } from "./aim";
import { attempt, current } from "./attempt";
import { awaitText } from "./await";
import { choose, expectState } from "./choose";
import { showCursor } from "./cursor";
import { carry } from "./drag";
import { put } from "./fill";
import { forgetLeftField } from "./focus";
import { watchInput } from "./gate";
import { mouse } from "./mouse";
import { standBy, standDown, watchPrompts } from "./prompts";
import { elementAt } from "./reach";
import { refusal } from "./refusal";
import { scroll } from "./scroll";
import { effects, settle } from "./settle";
import { plainLink } from "./stakes";
import { nextFrame } from "./time";
import { keepsKeys, keys } from "./typing";
import { upload } from "./upload";
import { takeRefusal, watchValidity } from "./validity";
import { intactRefs, noteGiven } from "./values";

// The engine may be put into a document twice; only the copy that serves may judge input.
if ((globalThis as { tabhandEngine?: Document }).tabhandEngine !== document) {
  watchInput();
  watchPrompts();
  watchValidity();
}

/** A detached copy of the link goes where it leads, and none of the page's handlers hear of it. */
function follow(): void {
  const { target, point } = current();
  const link = plainLink((point && elementAt(point)) ?? target);
  if (!link) throw refusal("stale_ref", "It is no longer a plain link. Take a snapshot.");
  const { href, rel, referrerPolicy } = link;
  const frame = /^_(top|parent)$/.test(link.target) ? link.target : "_self";
  Object.assign(document.createElement("a"), { href, rel, referrerPolicy, target: frame }).click();
}

async function settled({ patience, cursor }: Settle, visit: Visit): Promise<Settled> {
  const own = attempt;
  if (own?.pointer === "landed") forgetLeftField();
  own?.finish?.();
  if (own) own.finish = undefined;
  await settle(own?.pointer === "stopped" ? 0 : patience * 1000);
  if (own) Object.assign(own, { pointerDue: false, keysDue: [] });
  const reading = withRefs(visit, () => own?.readBack?.() ?? null);
  if (own?.ref && reading) noteGiven(own.ref, own.target, reading);
  if (cursor) showCursor(cursor);
  const { changed, leaving } = effects;
  return {
    pointer: own?.pointer ?? "absent",
    chooser: !!own?.chooser,
    changed,
    leaving,
    reading,
    prompts: withRefs(visit, standDown),
    intact: intactRefs(),
    unsent: withRefs(visit, () => takeRefusal(own)),
  };
}

async function done(work: unknown): Promise<Record<string, never>> {
  await work;
  return {};
}

export const actHandlers = {
  "page.target": aim,
  "page.through": through,
  "page.mouse": ({ events }) => done(mouse(events)),
  "page.keys": (strokes) => done(keys(strokes)),
  "page.focus": () => ({ kept: keepsKeys() }),
  "page.follow": () => done(follow()),
  "page.put": (text) => done(put(text)),
  "page.choose": (choices) => done(choose(choices)),
  "page.expect": (expectation) => done(expectState(expectation)),
  "page.scroll": (wish) => scroll(wish, wish.aimed ? current().target : undefined),
  "page.upload": (files) => done(upload(files)),
  "page.carry": carry,
  "page.frame": () => done(nextFrame()),
  "page.stand_by": (answer) => done(standBy(answer)),
  "page.settle": settled,
  "page.await": awaitText,
} satisfies PageHandlers;
