// Draws Markdown that the host has rendered and sanitised, so that more text costs the same however much came before.
import { enhance } from "./enhance";

const SHEAF_BLOCKS = 16;

interface Block {
  source: string;
  holder: HTMLElement;
  release(): void;
}

/** Blocks are kept in sheaves, so that layout and painting can pass over the full ones whole. */
export class Prose {
  private readonly blocks: Block[] = [];
  private settledBlocks = 0;

  constructor(
    private readonly root: HTMLElement,
    private readonly session: string,
  ) {}

  /** Adds to what is settled, and replaces the tail. */
  stream(settled: string, tail: string): void {
    this.truncate(this.settledBlocks);
    for (const node of parse(settled)) this.append(node, true);
    this.settledBlocks = this.blocks.length;
    for (const node of parse(tail)) this.append(node, false);
  }

  /** Keeps the blocks that are already right, and with them the selection and what they have loaded. */
  replace(html: string): void {
    this.truncate(this.settledBlocks);
    const nodes = parse(html);
    const differs = nodes.findIndex((node, at) => sourceOf(node) !== this.blocks[at]?.source);
    const kept = differs < 0 ? nodes.length : differs;
    this.truncate(kept);
    for (const node of nodes.slice(kept)) this.append(node, true);
    this.settledBlocks = this.blocks.length;
  }

  clear(): void {
    this.truncate(0);
    this.settledBlocks = 0;
  }

  private append(node: Node, finished: boolean): void {
    if (this.blocks.length % SHEAF_BLOCKS === 0) this.root.append(holderOf("sheaf"));
    const source = sourceOf(node);
    const holder = holderOf("block");
    holder.append(node);
    this.blocks.push({ source, holder, release: enhance(holder, this.session, finished) });
    this.root.lastElementChild?.append(holder);
  }

  private truncate(count: number): void {
    for (const { holder, release } of this.blocks.splice(count)) {
      const sheaf = holder.parentElement;
      release();
      holder.remove();
      if (!sheaf?.firstChild) sheaf?.remove();
    }
  }
}

function holderOf(className: string): HTMLElement {
  return Object.assign(document.createElement("div"), { className });
}

function sourceOf(node: Node): string {
  return node instanceof Element ? node.outerHTML : (node.textContent ?? "");
}

function parse(html: string): Node[] {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  return [...template.content.childNodes].filter((node) => node instanceof Element || node.textContent?.trim());
}
