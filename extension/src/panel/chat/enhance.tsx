// Gives the host's sanitised HTML its behaviour: copy buttons, colours, scrolling tables and session files.
import { render, type VNode } from "preact";
import { t } from "../i18n";
import { CopyButton } from "../ui/Copy";
import { highlightWhenSeen, languageOf } from "./highlight";
import { FileLink, Thumbnail } from "./SessionFiles";

const IMAGE_PATH = /\.(png|jpe?g|gif|webp|svg)$/i;

/** Each element stays one element, and nothing here needs releasing. */
export function enhance(part: ParentNode, session: string): void {
  for (const link of part.querySelectorAll<HTMLAnchorElement>("a[href]")) link.title = link.href;
  for (const link of part.querySelectorAll<HTMLElement>("a[data-file]")) {
    const path = link.dataset.file as string;
    const holder = mount(<FileLink session={session} path={path} label={link.textContent || path} />, make("span", ""));
    if ("embed" in link.dataset && IMAGE_PATH.test(path)) holder.dataset.image = path;
    link.replaceWith(holder);
  }
  for (const code of part.querySelectorAll<HTMLElement>("pre > code")) {
    const pre = code.parentElement as HTMLElement;
    pre.tabIndex = 0;
    wrap(pre, "code-block").prepend(mount(<CodeHead code={code} />, make("div", "code-head")));
  }
  for (const table of part.querySelectorAll("table")) wrap(table, "table-scroller").tabIndex = 0;
  // An answer's headings all sit under the chat's title, whichever sizes the model chose.
  for (const heading of part.querySelectorAll("h1, h2, h3, h4, h5, h6")) heading.ariaLevel = "2";
  for (const box of part.querySelectorAll("input")) box.ariaLabel = t(box.checked ? "taskDone" : "taskOpen");
}

/** Adds images and colours to what was enhanced. Gives a function that releases them. */
export function enrich(block: Element, session: string): () => void {
  const releases = [...block.querySelectorAll<HTMLElement>("pre > code")].map(highlightWhenSeen);
  for (const holder of block.querySelectorAll<HTMLElement>("[data-image]")) {
    mount(<Thumbnail session={session} path={holder.dataset.image as string} label={holder.textContent} />, holder);
    releases.push(() => render(null, holder));
  }
  return () => {
    for (const release of releases) release();
  };
}

function mount(content: VNode, holder: HTMLElement): HTMLElement {
  render(content, holder);
  return holder;
}

function CodeHead({ code }: { code: HTMLElement }) {
  return (
    <>
      <span class="clip grow">{languageOf(code)}</span>
      <CopyButton text={() => code.textContent} label={t("copyCode")} />
    </>
  );
}

function make(tag: string, className: string): HTMLElement {
  return Object.assign(document.createElement(tag), { className });
}

function wrap(element: Element, className: string): HTMLElement {
  const wrapper = make("div", className);
  element.replaceWith(wrapper);
  wrapper.append(element);
  return wrapper;
}
