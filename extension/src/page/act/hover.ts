// No synthetic event makes `:hover` match. So the page's hover rules are copied, for an attribute that can be set.
import { onRelease } from "../visit";

const MARK = "data-tabhand-hover";
const HOVER = /(?<!\\):hover\b/g;
const SHOWS =
  /\b(display|visibility|opacity|height|width|transform|translate|scale|clip|left|top|right|bottom|pointer-events)\b/;

let marked: Element[] = [];
const copies = new Map<Document | ShadowRoot, { sheet: CSSStyleSheet; sources: number }>();

function hoverRules(source: CSSStyleSheet): string[] {
  try {
    return [...source.cssRules].flatMap((rule) => {
      if (rule instanceof CSSImportRule) return rule.styleSheet ? hoverRules(rule.styleSheet) : [];
      return hoverText(rule);
    });
  } catch {
    return []; // another origin's sheet cannot be read
  }
}

function hoverText(rule: CSSRule): string[] {
  const text = rule.cssText;
  if (!text.includes(":hover") || !SHOWS.test(text)) return [];
  if (rule instanceof CSSStyleRule || !(rule instanceof CSSGroupingRule)) return [text.replace(HOVER, `[${MARK}]`)];
  return [`${text.slice(0, text.indexOf("{"))}{${[...rule.cssRules].flatMap(hoverText).join("")}}`];
}

function copyRules(root: Document | ShadowRoot): void {
  const known = copies.get(root);
  const sources = [...root.styleSheets, ...root.adoptedStyleSheets].filter((sheet) => sheet !== known?.sheet);
  if (known?.sources === sources.length) return;
  const sheet = known?.sheet ?? new CSSStyleSheet();
  sheet.replaceSync(sources.flatMap(hoverRules).join("\n"));
  if (!known) root.adoptedStyleSheets.push(sheet);
  copies.set(root, { sheet, sources: sources.length });
}

/** `chain` is the element under the pointer and all around it. */
export function drawHover(chain: Element[]): void {
  for (const root of new Set(chain.map((at) => at.getRootNode() as Document | ShadowRoot))) copyRules(root);
  for (const element of marked) if (!chain.includes(element)) element.removeAttribute(MARK);
  // An editor takes any change inside it for an edit.
  const wanted = [...copies.values()].some(({ sheet }) => sheet.cssRules.length);
  marked = wanted ? chain.filter((at) => !at.parentElement?.isContentEditable) : [];
  for (const element of marked) element.toggleAttribute(MARK, true);
}

onRelease(() => {
  drawHover([]);
  for (const [root, { sheet }] of copies) {
    const at = root.adoptedStyleSheets.indexOf(sheet);
    if (at >= 0) root.adoptedStyleSheets.splice(at, 1);
  }
  copies.clear();
});
