// One top-level piece of an answer. While it streams, a list, a table or code grows at its end.
import { enhance, enrich } from "./enhance";

const CODE_LINES = /(?:[^\n]*\n?){1,40}/g;

export class Block {
  readonly holder = Object.assign(document.createElement("div"), { className: "block" });
  source: string;
  /** Its markup without its items. */
  private readonly frame: string;
  private readonly body: Node;
  private items: string[];
  private release: (() => void) | undefined;

  constructor(
    node: Node,
    private readonly session: string,
  ) {
    this.source = sourceOf(node);
    this.frame = frameOf(node);
    this.body = bodyOf(node);
    this.items = [...this.body.childNodes].map(sourceOf);
    this.holder.append(node);
    enhance(this.holder, session);
  }

  /** Becomes `node` by replacing only the items from the first that differs. False if it is another kind of thing. */
  grow(node: Node, source: string): boolean {
    if (this.release || !(node instanceof Element) || frameOf(node) !== this.frame) return false;
    const children = [...bodyOf(node).childNodes];
    const items = children.map(sourceOf);
    let same = 0;
    while (same < items.length && items[same] === this.items[same]) same++;
    for (let count = this.items.length; count > same; count--) this.body.lastChild?.remove();
    const added = document.createDocumentFragment();
    for (const child of children.slice(same)) added.append(child);
    enhance(added, this.session);
    this.body.appendChild(added);
    this.items = items;
    this.source = source;
    return true;
  }

  /** Only a block that will change no more loads images and colours. */
  finish(): void {
    this.release ??= enrich(this.holder, this.session);
    this.items = [];
  }

  remove(): void {
    this.release?.();
    this.holder.remove();
  }
}

export function sourceOf(node: Node): string {
  return node instanceof Element ? node.outerHTML : `#${node.textContent}`;
}

function frameOf(node: Node): string {
  if (node instanceof HTMLTableElement) return `table ${node.tHead?.outerHTML} ${node.tBodies.length}`;
  if (node instanceof HTMLPreElement) return `pre ${node.firstElementChild?.className}`;
  return sourceOf(node.cloneNode());
}

/** What holds the items. Code is cut into runs of lines for this, each laid out by itself. */
function bodyOf(node: Node): Node {
  if (node instanceof HTMLTableElement) return node.tBodies[0] ?? node;
  const code = node instanceof HTMLPreElement && node.firstElementChild;
  if (!code) return node;
  const runs = (code.textContent.match(CODE_LINES) ?? []).filter(Boolean);
  code.replaceChildren(
    ...runs.map((textContent) => Object.assign(document.createElement("span"), { className: "lines", textContent })),
  );
  return code;
}
