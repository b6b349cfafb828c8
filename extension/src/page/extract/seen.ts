// The text that a person can see in an element, under the outline's rules. For use inside a reading.
import type { Box } from "../dom/boxes";
import { isNativeField, roleOf } from "../dom/roles";
import type { Setting } from "../dom/setting";
import { boxOfText } from "../outline/text";
import {
  boxOf,
  childrenOf,
  isLegible,
  isSensitive,
  isTransparent,
  isVisible,
  nameOf,
  settingIn,
  shadowRootOf,
  shownValue,
  WITHHELD,
  withoutSecrets,
} from "./engine";

const NEVER_DRAWN = /^(head|script|style|template|noscript|defs|symbol|path|title|desc)$/;
const LIGATURE = /^[a-z_]{3,30}$/;
const ICON_FONT = /icons?\b|material symbols/i;

/** None for an element that is not drawn, or is omitted. */
export function enter(element: Element, around: Setting): Setting | undefined {
  if (NEVER_DRAWN.test(element.localName) || element.hasAttribute("data-tabhand-omit")) return undefined;
  return element.checkVisibility() || isVisible(element) || holdsOnlyText(element)
    ? settingIn(element, around)
    : undefined;
}

function holdsOnlyText(element: Element): boolean {
  return !element.firstElementChild && getComputedStyle(element).display === "contents";
}

export function drawnChildren(element: Element): Node[] {
  if (element instanceof HTMLDetailsElement && !element.open) return [...element.querySelectorAll(":scope > summary")];
  return element.getAttribute("hidden") === "until-found" ? [] : childrenOf(element);
}

/** Where the text is drawn, if it can be read. */
export function legibleBox(node: Text, around: Setting): Box | undefined {
  if (around.style.visibility !== "visible") return undefined;
  if (LIGATURE.test(node.data) && ICON_FONT.test(around.style.fontFamily)) return undefined;
  const box = boxOfText(node);
  return isLegible(box, around) ? box : undefined;
}

function isShown(setting: Setting): boolean {
  return setting.style.visibility === "visible" && isLegible(boxOf(setting.element), { ...setting, ...setting.own });
}

/** What a field holds. A checkbox is often transparent, over its styled face. */
function fieldText(field: Element, setting: Setting): string {
  if (field instanceof HTMLInputElement && /^(checkbox|radio)$/.test(field.type)) {
    return setting.private ? WITHHELD : String(field.checked);
  }
  if (!isShown(setting)) return "";
  const value = shownValue(field);
  return value && (setting.private || isSensitive(field)) ? WITHHELD : value;
}

export function pictureText(picture: Element, setting: Setting): string {
  const { left, right, top, bottom } = boxOf(picture);
  const { reach } = setting.own;
  const drawn = right - left > 1 && bottom - top > 1 && right > reach.left && bottom > reach.top;
  return drawn && !isTransparent(setting) && setting.style.visibility === "visible" ? nameOf(picture) : "";
}

class Words {
  text = "";
  /** What pictures and toggles stand for. It counts only where there are no words. */
  standIn = "";
  private gap: "" | "space" | "block" | "line" = "";
  private last: Box | undefined;

  constructor(private readonly fields: boolean) {}

  inside(setting: Setting): void {
    const { element } = setting;
    const only = element.firstChild;
    if (only instanceof Text && !only.nextSibling && !shadowRootOf(element)) this.addText(only, setting);
    else {
      for (const child of drawnChildren(element)) {
        if (child instanceof Text) this.addText(child, setting);
        else if (child instanceof Element) this.addElement(child, setting);
      }
    }
  }

  own(setting: Setting): void {
    const { element } = setting;
    if (isNativeField(element)) {
      if (!this.fields) return;
      const value = fieldText(element, setting);
      if (/^(checkbox|radio)$/.test(element.type)) this.standIn ||= value;
      else if (value) this.add(value, boxOf(element));
      return;
    }
    if (element.localName === "img" || element.hasAttribute("role")) {
      if (roleOf(element) === "image") this.standIn ||= pictureText(element, setting);
      else if (this.fields && !setting.private)
        this.standIn ||= /^(true|false)$/.exec(element.ariaChecked ?? "")?.[0] ?? "";
    }
    this.inside(setting);
  }

  private addElement(element: Element, around: Setting): void {
    if (element.localName === "br") {
      this.gap = "line";
      return;
    }
    const setting = enter(element, around);
    if (!setting) return;
    const block = !/^(inline|contents|ruby)/.test(setting.display);
    if (block && this.gap !== "line") this.gap = "block";
    this.own(setting);
    if (block && this.gap !== "line") this.gap = "block";
  }

  private addText(node: Text, around: Setting): void {
    const { data } = node;
    if (!/\S/.test(data)) {
      if (data) this.gap ||= "space";
      return;
    }
    const box = legibleBox(node, around);
    if (!box) return;
    const loose = /[\t\n\r]| {2}/.test(data) && around.style.whiteSpaceCollapse === "collapse";
    this.add(around.private ? WITHHELD : loose ? data.replace(/[ \t\n\r]+/g, " ") : data, box);
  }

  private add(piece: string, box: Box): void {
    if (piece === WITHHELD && this.text.endsWith(WITHHELD)) return;
    const below = this.last && box.top >= (this.last.top + this.last.bottom) / 2;
    if (this.gap === "line" || (this.gap === "block" && below))
      this.text = `${this.text.trimEnd()}\n${piece.trimStart()}`;
    else if (this.gap || this.text.endsWith(" ")) this.text = `${this.text.trimEnd()} ${piece.trimStart()}`;
    else this.text += piece;
    this.gap = "";
    this.last = box;
  }
}

/** Without `fields`, what is typed or ticked in the element is left out, as a header's filter must be. */
export function textOf(setting: Setting, fields = true): string {
  const words = new Words(fields);
  words.own(setting);
  const text = words.text.trim() || words.standIn;
  return text.length > 5 ? withoutSecrets(text, setting.element.getRootNode()).toWellFormed() : text.toWellFormed();
}
