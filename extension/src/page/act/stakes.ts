// What pressing an element would set off. The host decides what that needs.
import type { Sighting } from "../../protocol.generated";
import { nameOf, shorten, squeeze, textIn } from "../dom/names";
import { wasPassword } from "../dom/passwords";
import { FIELD_ROLES, roleOf, TOGGLE_ROLES } from "../dom/roles";
import { isSecretField, isSensitive, withoutSecrets } from "../dom/sensitive";
import { closest, lineage } from "../dom/tree";
import { isVisible } from "../dom/visible";
import { controlAt, isTextField, within } from "./controls";

const PAYMENT = /\bcc-|card|cvc|cvv|csc|iban|payment/i;
const LONGEST_QUESTION = 200;
const FORMLESS_DEPTH = 5;
const FORMLESS_FIELDS = 12; // with more, it is the page around a form
const SCRIPTED_LINK = "[download], [onclick], [role]:not([role=link]), [data-method], [data-turbo-method]";

export function plainLink(element: Element): HTMLAnchorElement | undefined {
  const link = controlAt(element);
  if (!(link instanceof HTMLAnchorElement) || link.matches(SCRIPTED_LINK)) return undefined;
  return /^https?:$/.test(link.protocol) && !/^#?$/.test(link.getAttribute("href") ?? "") ? link : undefined;
}

export function submitterOf(form: HTMLFormElement): HTMLButtonElement | undefined {
  const root = form.getRootNode() as Document | ShadowRoot;
  return [...root.querySelectorAll<HTMLButtonElement>("button, input")].find(
    (each) => each.form === form && submits(each),
  );
}

function submits(element: Element): element is HTMLButtonElement {
  const button = element instanceof HTMLButtonElement || element instanceof HTMLInputElement;
  return button && /^(submit|image)$/.test(element.type) && !!element.form;
}

/** `byKey` is for Enter, which in a field sends its form. */
export function stakesOf(hit: Element, byKey: boolean): Pick<Sighting, "presses" | "sends"> {
  const control = controlAt(hit) ?? closest(hit, (at) => !!nameOf(at)) ?? hit;
  const role = roleOf(control);
  const form = formAround(control);
  const submitter = form && submitterOf(form);
  if (FIELD_ROLES.has(role) || TOGGLE_ROLES.has(role)) {
    if (!byKey) return { presses: "", sends: null };
    return { presses: submitter ? nameOf(submitter) : "", sends: form ? heldIn(form) : heldAround(control) };
  }
  const presses = nameOf(control);
  if (form && submits(control)) return { presses, sends: heldIn(form) };
  // Scripts send many forms from a plain button. Toggles, such as "show password", and links do not.
  const bystander = submitter || plainLink(control) || control.matches("[aria-pressed], [aria-expanded], [role=tab]");
  return { presses, sends: bystander || liesOnField(control) ? null : heldAround(control) };
}

/** What the dialog around a button says, less the names of its buttons. */
export function questionAround(hit: Element): string {
  const dialog = closest(hit, "dialog, [role=dialog], [role=alertdialog]");
  if (!dialog || isSensitive(dialog) || roleOf(controlAt(hit) ?? hit) !== "button") return "";
  let text = squeeze(textIn(dialog));
  for (const button of [...dialog.querySelectorAll("button, [role=button]")].reverse()) {
    const at = text.lastIndexOf(nameOf(button));
    if (at >= 0) text = text.slice(0, at) + text.slice(at + nameOf(button).length);
  }
  return shorten(withoutSecrets(squeeze(text)), LONGEST_QUESTION);
}

function formAround(element: Element): HTMLFormElement | null {
  return (element as HTMLInputElement).form ?? (closest(element, "form") as HTMLFormElement | null);
}

function heldIn(form: HTMLFormElement): Sighting["sends"] {
  return heldAmong([...form.elements, ...within(form)]);
}

function heldAround(control: Element): Sighting["sends"] {
  const form = formAround(control);
  for (const scope of form ? [form] : [...lineage(control)].slice(1, 1 + FORMLESS_DEPTH)) {
    if (!form && scope.getElementsByTagName("input").length > FORMLESS_FIELDS) break;
    const fields = within(scope).filter(isTextField);
    const held = heldAmong(fields.filter((field) => field.value && formAround(field) === form && isVisible(field)));
    if (held) return held;
  }
  return null;
}

function heldAmong(parts: Element[]): Sighting["sends"] {
  const hints = (part: Element) => ["autocomplete", "name", "id", "title", "allow"].map((a) => part.getAttribute(a));
  const pays = (part: Element) => PAYMENT.test([...hints(part), nameOf(part)].join(" "));
  const secrets = parts.filter((part) => isTextField(part) && (isSecretField(part) || wasPassword(part)));
  if ([...secrets, ...parts.filter((part) => part.localName === "iframe")].some(pays)) return "pay";
  return secrets.length ? "password" : null;
}

function liesOnField(control: Element): boolean {
  const own = control.getBoundingClientRect();
  const [x, y] = [own.left + own.width / 2, own.top + own.height / 2];
  return [...(control.parentElement?.parentElement?.querySelectorAll("input") ?? [])].some((field) => {
    const { left, right, top, bottom } = field.getBoundingClientRect();
    return x > left && x < right && y > top && y < bottom && /show|hide|reveal|visib|^$/i.test(nameOf(control));
  });
}
