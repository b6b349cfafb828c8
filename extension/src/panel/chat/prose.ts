// Draws Markdown that the host has rendered and sanitised, so that more text costs the same however much came before.
import { Block, sourceOf } from "./block";

const BUNCH = 10;
const LOOK_AHEAD = 64;

/** Blocks are kept in sheaves and those in bales, so that layout and painting can pass over the full ones whole. */
export class Prose {
  private readonly blocks: Block[] = [];
  private settledBlocks = 0;

  constructor(
    private readonly root: HTMLElement,
    private readonly session: string,
  ) {}

  /** Adds to what is settled, and replaces the tail. */
  stream(settled: string, tail: string): void {
    const finished = parse(settled);
    this.draw(this.settledBlocks, [...finished, ...parse(tail)]);
    this.settle(this.settledBlocks + finished.length);
  }

  replace(html: string): void {
    this.settledBlocks = 0;
    this.draw(0, parse(html));
    this.settle(this.blocks.length);
  }

  private settle(count: number): void {
    for (const block of this.blocks.slice(this.settledBlocks, count)) block.finish();
    this.settledBlocks = count;
  }

  /** Keeps the blocks that are already right or need only grow, and with them the selection and what they loaded. */
  private draw(from: number, nodes: Node[]): void {
    const old = this.blocks.splice(from);
    let next = 0;
    const kept = nodes.map((node) => {
      const source = sourceOf(node);
      const same = old.slice(next, next + LOOK_AHEAD).findIndex((block) => block.source === source);
      if (same >= 0) next += same;
      return same >= 0 || old[next]?.grow(node, source) ? old[next++] : undefined;
    });
    const staying = new Set(kept);
    for (const block of old) if (!staying.has(block)) this.remove(block);
    const ahead = old.filter((block) => staying.has(block)).reverse();
    nodes.forEach((node, at) => {
      this.blocks.push(kept[at] ? (ahead.pop() as Block) : this.insert(new Block(node, this.session), ahead.at(-1)));
    });
  }

  private insert(block: Block, before: Block | undefined): Block {
    if (before) before.holder.before(block.holder);
    else lastWithRoom(lastWithRoom(this.root, "bale", isFullBale), "sheaf", isFull).append(block.holder);
    return block;
  }

  private remove(block: Block): void {
    const holders = [block.holder.closest(".sheaf"), block.holder.closest(".bale")];
    block.remove();
    for (const holder of holders) if (!holder?.firstChild) holder?.remove();
  }
}

function isFull(holder: Element | null): boolean {
  return holder !== null && holder.childElementCount >= BUNCH;
}

function isFullBale(bale: Element): boolean {
  return isFull(bale) && isFull(bale.lastElementChild);
}

function lastWithRoom(parent: Element, className: string, full: (holder: Element) => boolean): Element {
  const last = parent.lastElementChild;
  return last && !full(last) ? last : parent.appendChild(Object.assign(document.createElement("div"), { className }));
}

function parse(html: string): Node[] {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  return [...template.content.childNodes].filter((node) => node instanceof Element || node.textContent?.trim());
}
