// The page engine's part for articles. Defuddle is given a copy that holds only what a person can see.
import Defuddle, { createMarkdownContent } from "defuddle/full";
import { isNativeField } from "../dom/roles";
import type { Setting } from "../dom/setting";
import { addHandlers, locate, pageSetting, settingAround, WITHHELD, withoutSecrets, withRefs } from "./engine";
import { drawnChildren, enter, legibleBox, pictureText } from "./seen";

const KEPT = ["class", "id", "role", "colspan", "rowspan", "start", "lang", "data-lang", "data-language"];
const NO_TEXT = /^(iframe|frame|object|embed|video|audio|canvas|svg|link|meta)$/;
const LEAST_SHARE = 0.1; // with less of the page's text than this, there was no article to find

function copyOf(setting: Setting, copy: Document): Element {
  const { element } = setting;
  const known =
    /^[a-z][a-z0-9]*$/.test(element.localName) && !/^(slot|body|html|dialog|form|button)$/.test(element.localName);
  const twin = copy.createElement(known ? element.localName : /^inline/.test(setting.display) ? "span" : "div");
  for (const name of setting.private ? [] : KEPT) {
    const value = element.getAttribute(name);
    if (value !== null) twin.setAttribute(name, value);
  }
  if (element instanceof HTMLAnchorElement && !setting.private && /^(https?|mailto):/.test(element.href)) {
    const own = element.getAttribute("href") ?? "";
    twin.setAttribute("href", own.startsWith("#") ? own : element.href);
  }
  for (const child of drawnChildren(element)) {
    if (child instanceof Text) {
      if (!/\S/.test(child.data)) twin.append(child.data);
      else if (legibleBox(child, setting))
        twin.append(setting.private ? WITHHELD : withoutSecrets(child.data, child.getRootNode()));
    } else if (child instanceof Element) twin.append(...partFor(child, setting, copy));
  }
  return twin;
}

function partFor(element: Element, around: Setting, copy: Document): Element[] {
  if (element.localName === "br") return [copy.createElement("br")];
  const setting = NO_TEXT.test(element.localName) || isNativeField(element) ? undefined : enter(element, around);
  if (!setting) return [];
  if (!(element instanceof HTMLImageElement)) return [copyOf(setting, copy)];
  const alt = setting.private ? "" : pictureText(element, setting);
  if (!alt || !/^https?:/.test(element.currentSrc || element.src)) return [];
  // The copy's document has no window, so nothing is fetched.
  return [Object.assign(copy.createElement("img"), { alt, src: element.currentSrc || element.src })];
}

const lengthOf = (text: string) => text.replace(/\s+/g, "").length;

addHandlers({
  "page.article": ({ ref }, visit) => {
    const subject = ref ? locate({ ref }, visit) : (document.body ?? document.documentElement);
    return withRefs(visit, () => {
      const title = withoutSecrets(document.title);
      const copy = document.implementation.createHTMLDocument(title);
      copy.body.append(...partFor(subject, settingAround(subject, pageSetting()), copy));
      const [whole, length] = [copy.body.innerHTML, lengthOf(copy.body.textContent)];
      const heading = copy.querySelector("h1")?.textContent.replace(/\s+/g, " ").trim();
      const options = { url: location.href, useAsync: false, removeHiddenElements: false, removeSmallImages: false };
      const found = ref ? undefined : new Defuddle(copy, options).parse();
      const kept = found ? lengthOf(new DOMParser().parseFromString(found.content, "text/html").body.textContent) : 0;
      const article = found && kept >= length * LEAST_SHARE ? found : undefined;
      const markdown = withoutSecrets(createMarkdownContent(article?.content ?? whole, location.href)).toWellFormed();
      // Defuddle takes the title out of the text.
      const top = article && markdown ? heading || article.title : "";
      return {
        title,
        markdown: top ? `# ${top}\n\n${markdown}` : markdown,
        share: article && length ? kept / length : 1,
      };
    });
  },
});
