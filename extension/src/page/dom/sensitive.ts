// The one rule for what is sensitive. Outlines, names, selectors, errors and captures all ask here.
import { labelsOf } from "./labels";
import { perReading } from "./memo";
import { wasPassword } from "./passwords";
import { isNativeField } from "./roles";
import { standingMatches } from "./standing";
import { allRoots, closest, parentOf, queryAll } from "./tree";

/** What stands in the place of a sensitive text. */
export const WITHHELD = "•••";
const OMITTED = "[data-tabhand-omit]";
const MARKED = "[data-tabhand-sensitive]";
const SECRET_AUTOCOMPLETE = /\b(current-password|new-password|one-time-code|cc-number|cc-csc|cc-exp(-month|-year)?)\b/i;
const SECRET_WORDS = new RegExp(
  [
    "pass ?(word|wd|code|phrase)|\\b(pwd|pin(?! ?code)|otp|totp|cvv2?|cvc2?|csc|cvn)\\b|\\b(2 ?fa|mfa)\\b",
    "\\b(card|cc) ?(number|num|no)\\b|\\bcredit ?card$|one ?time ?(code|pass)",
    "(security|verification|authentication|authenticator|auth|sms|recovery|backup|login|digit) ?code",
    "passwort|kennwort|mot de passe|contraseña|senha|wachtwoord|пароль|密码|密碼|パスワード|비밀번호",
    "kartennummer|numéro de carte|número de (la )?tarjeta|卡号|カード番号|验证码|驗證碼|認証コード",
  ].join("|"),
  "i",
);
const CARD_NUMBER = /(?<![\d-])[2-6]\d{3}(?:[ -]?\d){9,15}(?![\d-])/g;
// Bare runs of digits in prose are far more often order numbers, so there a card is known by its issuer's shape.
const PRINTED_CARD = /^(\d{4}([ -])\d{4,6}\2\d{4,5}(\2\d{1,4}){0,2}|(4\d|5[1-5])\d{14}|3[47]\d{13})$/;
const TYPELESS = /^(button|checkbox|color|file|image|radio|range|reset|submit)$/;
const SHORTEST_ECHO = 6; // a shorter value, such as a card's code, turns up in any text by chance
const MOST_ECHOES = 200;

const marked = new WeakSet<Element>();
let privateSelector = MARKED;

/** The user's own selectors for this site. One that the browser cannot parse matches nothing. */
export function setPrivateSelectors(selectors: string[]): void {
  privateSelector = [MARKED, ...selectors.filter(isSelector)].join();
}

export function isSelector(selector: string): boolean {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

/** For a field that is given a stored secret. It stays sensitive for as long as it lives. */
export function markSensitive(element: Element): void {
  marked.add(element);
}

export function isSensitive(element: Element): boolean {
  return isSecretField(element) || inPrivateRegion(element);
}

export function isOmitted(node: Node): boolean {
  return closest(node, OMITTED) !== null;
}

/** For a walk down the tree, which knows what it is inside. */
export function regionStartingAt(element: Element): "omitted" | "private" | undefined {
  if (element.hasAttribute("data-tabhand-omit")) return "omitted";
  const chosen =
    privateSelector === MARKED ? element.hasAttribute("data-tabhand-sensitive") : element.matches(privateSelector);
  return chosen || marked.has(element) ? "private" : undefined;
}

const inPrivateRegion: (element: Element) => boolean = perReading((element) => {
  const parent = parentOf(element);
  return regionStartingAt(element) !== undefined || (parent !== null && inPrivateRegion(parent));
});

export const isSecretField = perReading((element: Element): boolean => {
  if (!holdsValue(element)) return false;
  const secret = marked.has(element) || element.type === "password" || wasPassword(element) || looksSecret(element);
  if (secret) marked.add(element);
  if (secret && element instanceof HTMLInputElement) withhold([element.value]);
  return secret;
});

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

function holdsValue(element: Element): element is Field {
  return isNativeField(element) && !TYPELESS.test(element.type);
}

function looksSecret(field: Field): boolean {
  if (SECRET_AUTOCOMPLETE.test(field.getAttribute("autocomplete") ?? "")) return true;
  if (!(field instanceof HTMLInputElement)) return false;
  if (field.value.length < 24 && cardNumbersIn(field.value).length) return true;
  const clues = ["name", "id", "placeholder", "aria-label"].map((name) => field.getAttribute(name) ?? "");
  // A row of one-character boxes is named once, on the group around it.
  const group = field.maxLength === 1 ? field.closest("fieldset, [role=group], form") : null;
  clues.push(...labelsOf(field).map((label) => label.textContent), group?.textContent ?? "", group?.ariaLabel ?? "");
  if (clues.some((clue) => SECRET_WORDS.test(asWords(clue.slice(0, 300))))) return true;
  return /disc|circle|square/.test(getComputedStyle(field).getPropertyValue("-webkit-text-security"));
}

function asWords(identifier: string): string {
  return identifier.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_.[\]]+/g, " ");
}

function cardNumbersIn(text: string): string[] {
  return (text.match(CARD_NUMBER) ?? []).filter((number) => {
    const digits = [...number.replace(/\D/g, "")].reverse().map(Number);
    const luhn = digits.reduce((sum, digit, at) => sum + (at % 2 ? (digit * 2) % 9 || (digit && 9) : digit), 0);
    return luhn % 10 === 0;
  });
}

/** Sensitive fields, and the outermost elements of private and omitted regions. */
export function sensitiveElements(roots = allRoots()): Element[] {
  const candidates = queryAll(`input, textarea, select, [contenteditable], ${OMITTED}, ${privateSelector}`, roots);
  return candidates.filter((element) => isSecretField(element) || regionStartingAt(element));
}

/** What sensitive fields and regions hold now, longest first, for scrubbing text that did not come from an outline. */
export function sensitiveValues(): string[] {
  const roots = allRoots();
  const regions = sensitiveElements(roots).filter((element) => !holdsValue(element));
  const texts = regions.flatMap((region) => {
    const walker = document.createTreeWalker(region, NodeFilter.SHOW_TEXT);
    const parts = [region.textContent];
    while (walker.nextNode()) parts.push((walker.currentNode as Text).data);
    return parts.map((part) => part.trim()).filter((part) => part.length >= SHORTEST_ECHO);
  });
  return longestFirst([...fieldValues(roots), ...echoes, ...texts]);
}

function fieldValues(roots: (Document | ShadowRoot)[]): string[] {
  const fields = roots.flatMap((root) => standingMatches(root, "input, textarea")) as Field[];
  const filled = fields.filter((field) => field.value && holdsValue(field));
  const values = filled.filter(isSensitive).map((field) => field.value);
  return values.flatMap((value) => (cardNumbersIn(value).length ? [value, value.replace(/\D/g, "")] : value));
}

function longestFirst(values: string[]): string[] {
  return [...new Set(values)].sort((a, b) => b.length - a.length);
}

// A page may go on repeating a value after its field is gone, and a field may be in a shadow root far from its echo.
let echoes: string[] = [];

export function heldEchoes(): readonly string[] {
  return echoes;
}

export function withhold(values: string[]): void {
  // Masking the label "Password" would tell that the field holds that very word.
  const fresh = values.filter((value) => value.length >= SHORTEST_ECHO && !/^password$/i.test(value));
  if (fresh.some((value) => !echoes.includes(value)))
    echoes = longestFirst([...fresh, ...echoes].slice(0, MOST_ECHOES));
}

const searchForEchoes = perReading((root: Node) => {
  withhold(fieldValues(root instanceof ShadowRoot ? [document, root] : [document]));
  return true;
});

/** The parts of a text that are card numbers, or that repeat what a sensitive field holds or held. */
export function secretsIn(text: string, root: Node = document): string[] {
  if (text.length < SHORTEST_ECHO) return [];
  searchForEchoes(root);
  const repeated = echoes.filter((value) => text.includes(value));
  return text.length < 13 ? repeated : [...repeated, ...cardNumbersIn(text).filter((card) => PRINTED_CARD.test(card))];
}

export function withoutSecrets(text: string, root?: Node): string {
  return secretsIn(text, root).reduce((rest, secret) => rest.replaceAll(secret, WITHHELD), text);
}
