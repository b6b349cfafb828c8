// The browser refuses to send a form with an invalid field, and says so in a bubble that is no part of the page.
import { describe, quote, shorten } from "../dom/names";
import { isNativeField } from "../dom/roles";
import { isSensitive, withoutSecrets } from "../dom/sensitive";
import { type Attempt, attempt } from "./attempt";

let press: { click: Event; form: HTMLFormElement; during: Attempt } | undefined;

export function watchValidity(): void {
  // Enter in a field clicks the form's button too.
  addEventListener("click", notePress, true);
  addEventListener("invalid", noteRefusal, true);
}

function notePress(click: Event): void {
  const button = click.target instanceof Element && click.target.closest<HTMLButtonElement>("button, input");
  const form = button && /^(submit|image)$/.test(button.type) && !button.formNoValidate && button.form;
  press = form && attempt && !form.hasAttribute("novalidate") ? { click, form, during: attempt } : undefined;
}

function noteRefusal({ target }: Event): void {
  // A page's own check, made while it hears the click, refuses nothing.
  if (!press || press.click.eventPhase !== Event.NONE || press.click.defaultPrevented) return;
  if (target instanceof Element && isNativeField(target) && target.form === press.form) press.during.invalid ??= target;
}

/** The field that kept the attempt's form from being sent, and the browser's words on it. It is told once. */
export function takeRefusal(own: Attempt | undefined): string | null {
  const field = own?.invalid;
  press = undefined;
  if (!own || !field) return null;
  own.invalid = undefined;
  const why = isSensitive(field) ? "" : `: ${quote(shorten(withoutSecrets(field.validationMessage), 200))}`;
  return `${describe(field)}${field.checkVisibility() ? "" : " (hidden)"}${why}`;
}
