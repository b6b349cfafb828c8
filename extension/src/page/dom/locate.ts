import { Failure } from "../../rpc";
import type { Visit } from "../visit";
import { describe } from "./names";
import { withRefs } from "./refs";
import { isOmitted, isSecretField, isSelector, sensitiveElements } from "./sensitive";
import { allRoots, queryAll } from "./tree";
import { isObservable } from "./visible";

const ATTRIBUTE_TEST = /\[\s*(?:[\w*-]*\|(?!=))?([^\]=~|^$*\s]+)\s*[~|^$*]?=/g;
const STRUCTURAL = /^(id|class|name|type|role|for|autocomplete|placeholder|data-testid)$/;

/** Throws `stale_ref`, or for a selector `bad_selector`, `no_match`, `hidden` or `ambiguous`. */
export function locate(target: { ref?: string | null; selector?: string | null }, visit: Visit): Element {
  return withRefs(visit, (refs) => (target.ref ? refs.element(target.ref) : onlyMatch(target.selector ?? "")));
}

function onlyMatch(selector: string): Element {
  if (!isSelector(selector)) throw new Failure("bad_selector", "That is not a CSS selector. Correct it, or use a ref.");
  const roots = allRoots();
  refuseProbing(selector, roots);
  const matches = queryAll(selector, roots).filter((match) => !isOmitted(match));
  const [first, ...others] = matches.filter(isObservable);
  if (!matches.length) throw new Failure("no_match", "Nothing matches the selector. Take a snapshot, or use `find`.");
  if (!first) throw new Failure("hidden", "The selector matches only hidden elements. Open what holds them first.");
  if (!others.length) return first;
  const examples = [first, ...others.slice(0, 2)].map(describe).join(", ");
  throw new Failure(
    "ambiguous",
    `The selector matches ${others.length + 1} elements. Narrow it, or use a ref.\n${examples}`,
  );
}

/** Whether `[value^="a"]` matches would spell out a secret, so the refusal must not depend on the value tested. */
function refuseProbing(selector: string, roots: (Document | ShadowRoot)[]): void {
  const tested = [...selector.replace(/\/\*.*?\*\//gs, "").matchAll(ATTRIBUTE_TEST)].map(([, name = ""]) =>
    name.toLowerCase(),
  );
  const telling = tested.filter((name) => !STRUCTURAL.test(name));
  const escaped = /\[[^\]=]*\\/.test(selector);
  if (!telling.length && !escaped) return;
  const guarded = sensitiveElements(roots).flatMap((element) => [element, ...element.querySelectorAll("*")]);
  const tells = (element: Element, name: string) =>
    element.hasAttribute(name) && !(name === "aria-label" && isSecretField(element));
  if (guarded.some((element) => escaped || telling.some((name) => tells(element, name)))) {
    throw new Failure("bad_selector", "The selector tests an attribute that a private element here has. Use a ref.");
  }
}
