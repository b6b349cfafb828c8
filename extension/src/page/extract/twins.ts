// Asking the browser how each cell of a huge table is drawn takes seconds. Rows that are built alike, and that the same
// style rules match, are drawn alike: once one has proved to show exactly its text, the others need no asking.
import { boxOf, withoutSecrets } from "./engine";
import type { Cells, Settings } from "./source";

const PLAIN_TAGS = /^(td|th|a|b|i|u|strong|em|code|small|span|time)$/;
const FREE_VALUES = /^(href|title|id|datetime|aria-rowindex|data-.*)$/; // only a selector can give these an effect
const PARTICULAR = /[:[#+~]/; // a selector that may tell apart elements with the same tags and classes
const LOOSE = /[\t\n\r]| {2}/;
const MOST_SELECTORS = 100;

/** Throws for rules that cannot be read, or that match by more than their selector. */
function particularSelectors(rules: CSSRuleList): string[] {
  return [...rules].flatMap((rule) => {
    if (rule instanceof CSSImportRule) return rule.styleSheet ? particularSelectors(rule.styleSheet.cssRules) : [];
    if (rule instanceof CSSStyleRule && !rule.cssRules.length && !/attr\(|sibling-/.test(rule.style.cssText)) {
      return PARTICULAR.test(rule.selectorText) ? [rule.selectorText] : [];
    }
    if (rule instanceof CSSMediaRule || rule instanceof CSSSupportsRule || rule instanceof CSSLayerBlockRule) {
      return particularSelectors(rule.cssRules);
    }
    if (rule instanceof CSSStyleRule || rule instanceof CSSGroupingRule) throw new RangeError("not a plain rule");
    return [];
  });
}

export class Twins {
  /** By a row's form: whether it shows exactly its text. */
  private readonly plain = new Map<string, boolean>();
  private parent: Element | null = null;

  private constructor(private readonly marks: Map<Element, string>) {}

  /** None where the page's styles do not allow the shortcut. */
  static in(root: Element, settings: Settings): Twins | undefined {
    if (root.getRootNode() !== document || root.getAnimations({ subtree: true }).length) return undefined;
    try {
      const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
      const selectors = [...sheets.flatMap((sheet) => particularSelectors(sheet.cssRules)), ...settings.privates];
      if (selectors.length > MOST_SELECTORS) return undefined;
      const marks = new Map<Element, string>();
      selectors.forEach((selector, number) => {
        for (const match of root.querySelectorAll(selector)) marks.set(match, `${marks.get(match) ?? ""}#${number}`);
      });
      return new Twins(marks);
    } catch {
      return undefined;
    }
  }

  read(row: Element, settings: Settings, inFull: () => Cells | undefined): Cells | undefined {
    if (row.parentElement !== this.parent) {
      this.parent = row.parentElement;
      this.plain.clear();
    }
    const texts: string[] = [];
    let form: string | undefined = this.looksOf(row);
    for (let cell = row.firstElementChild; cell && form; cell = cell.nextElementSibling) {
      const words: string[] = [];
      const inner = this.formOf(cell, words);
      form = inner && words.length < 2 ? form + inner : undefined;
      const [text = ""] = words;
      texts.push(withoutSecrets((LOOSE.test(text) ? text.replace(/[ \t\n\r]+/g, " ") : text).trim()).toWellFormed());
    }
    if (form && this.plain.get(form)) return texts;
    const cells = inFull();
    if (form && !this.plain.has(form)) {
      const { reach } = settings.around(row);
      const { top, bottom } = boxOf(this.parent ?? row);
      const same = cells?.length === texts.length && texts.every((text, at) => text === cells[at]);
      this.plain.set(form, same && top >= reach.top - 1 && bottom <= reach.bottom + 1);
    }
    return cells;
  }

  private looksOf(element: Element): string {
    let looks = element.localName + (this.marks.size ? (this.marks.get(element) ?? "") : "");
    for (const name of element.hasAttributes() ? element.getAttributeNames() : []) {
      looks += FREE_VALUES.test(name) ? ` ${name}` : ` ${name}=${JSON.stringify(element.getAttribute(name))}`;
    }
    return looks;
  }

  private formOf(element: Element, words: string[]): string | undefined {
    const tag = element.localName;
    if (!PLAIN_TAGS.test(tag) || (tag === "span" && (!element.firstChild || element.shadowRoot))) return undefined;
    let form = `<${this.looksOf(element)}`;
    for (let child = element.firstChild; child; child = child.nextSibling) {
      const type = child.nodeType;
      if (type === Node.ELEMENT_NODE) {
        const inner = this.formOf(child as Element, words);
        if (!inner) return undefined;
        form += inner;
      } else if (type === Node.TEXT_NODE) {
        const { data } = child as Text;
        if (/\S/.test(data)) form += words.push(data) && LOOSE.test(data) ? "|loose" : "|text";
      }
    }
    return `${form}>`;
  }
}
