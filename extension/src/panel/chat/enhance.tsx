// Gives the host's sanitised HTML its behaviour: copy buttons, colours, scrolling tables and session files.
import { render, type VNode } from "preact";
import { t } from "../i18n";
import { CopyButton } from "../ui/Copy";
import { highlightWhenSeen, languageOf } from "./highlight";
import { FileLink, Thumbnail } from "./SessionFiles";

const IMAGE_PATH = /\.(png|jpe?g|gif|webp|svg)$/i;

/** Gives a function that releases what it took. An unfinished block is about to be replaced, so it loads nothing. */
export function enhance(block: Element, session: string, finished: boolean): () => void {
  const releases: (() => void)[] = [];
  const mount = (content: VNode, holder: Element): Element => {
    render(content, holder);
    releases.push(() => render(null, holder));
    return holder;
  };
  for (const link of block.querySelectorAll<HTMLAnchorElement>("a[href]")) link.title = link.href;
  for (const link of block.querySelectorAll<HTMLElement>("a[data-file]")) {
    const path = link.dataset.file as string;
    const File = finished && "embed" in link.dataset && IMAGE_PATH.test(path) ? Thumbnail : FileLink;
    link.replaceWith(mount(<File session={session} path={path} label={link.textContent || path} />, make("span", "")));
  }
  for (const code of block.querySelectorAll<HTMLElement>("pre > code")) {
    const pre = code.parentElement as HTMLElement;
    pre.tabIndex = 0;
    wrap(pre, "code-block").prepend(mount(<CodeHead code={code} />, make("div", "code-head")));
    if (finished) releases.push(highlightWhenSeen(code));
  }
  for (const table of block.querySelectorAll("table")) wrap(table, "table-scroller").tabIndex = 0;
  // An answer's headings all sit under the chat's title, whichever sizes the model chose.
  for (const heading of block.querySelectorAll("h1, h2, h3, h4, h5, h6")) heading.ariaLevel = "2";
  for (const box of block.querySelectorAll("input")) box.ariaLabel = t(box.checked ? "taskDone" : "taskOpen");
  return () => {
    for (const release of releases) release();
  };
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
