// Finds the element for a `text=` selector. Like `find`, it knows only what an outline would show.
import { Failure } from "../../rpc";
import { describe, nameOf, squeeze } from "../dom/names";
import { CONTROL_ROLES } from "../dom/roles";
import { WITHHELD, withoutSecrets } from "../dom/sensitive";
import { pageSetting } from "../dom/setting";
import { contains, parentOf } from "../dom/tree";
import { Walk } from "./build";
import { comparable, mayHold } from "./find";
import { eachPart, wordsIn } from "./parts";
import { dialogsFirst } from "./prune";

/** The text that the selector asks for, if it is of that kind. */
export function textAskedBy(selector: string): string | undefined {
  return /^\s*text\s*=\s*(["']?)(.*\S.*?)\1\s*$/s.exec(selector)?.[2];
}

/** The whole text must match: "Delete" is not "Delete all". A control goes before plain text, such as its own label. */
export function elementSaying(text: string): Element {
  const wanted = comparable(squeeze(text));
  const says = (shown: string) => comparable(squeeze(shown)) === wanted && !withoutSecrets(shown).includes(WITHHELD);
  const built = new Walk({ mayMatter: mayHold(text) }).read(document.documentElement, pageSetting());
  const [controls, others] = [new Set<Element>(), new Set<Element>()];
  for (const part of eachPart(dialogsFirst(built).parts)) {
    if (part.kind === "words") {
      const holder = part.node instanceof Text && says(part.text) && parentOf(part.node);
      if (holder) others.add(holder);
    } else if (part.kind === "item" && says(part.name || wordsIn(part.children) || nameOf(part.node))) {
      (CONTROL_ROLES.has(part.role) ? controls : others).add(part.node);
    }
  }
  // In document order, what an element holds follows it at once.
  const found = [...(controls.size ? controls : others)];
  const [first, ...more] = found.filter((each, at) => !found[at + 1] || !contains(each, found[at + 1] as Element));
  if (!first) throw new Failure("no_match", "Nothing has that as its whole text.");
  if (!more.length) return first;
  throw new Failure(
    "ambiguous",
    `${more.length + 1} elements have that text, such as ${describe(first)}. Use a ref; \`find\` gives them.`,
  );
}
