// The first pass: walks the flat tree and gathers what a person could see, on the screen or in a whole region.
import { type Box, boxOf, hasArea, NOWHERE, overlaps } from "../dom/boxes";
import { nameOf } from "../dom/names";
import { watchPasswordsIn } from "../dom/passwords";
import { CONTROL_ROLES, isEditor, isNativeField, roleOf } from "../dom/roles";
import { isSensitive, WITHHELD, withoutSecrets } from "../dom/sensitive";
import { isLegible, isTransparent, pageSetting, type Setting, settingAround, settingIn } from "../dom/setting";
import { parentOf, shadowRootOf } from "../dom/tree";
import { isSeenThroughLabel } from "../dom/visible";
import { invitesClick, isSaidByName, isVisibleOtherwise, standInFor, worksUnseen } from "./faces";
import { factsOf, LONGEST_VALUE, moreIn, shownValue, statesOf } from "./facts";
import { type Fold, isAllInView, isOffScreen, LONG_LIST, stretchInView, stuckBefore } from "./folds";
import { type Item, type Part, type Place, solid } from "./parts";
import { generatedText, isNamedPicture, isStruck, markerOf } from "./signs";
import { boxOfText, endOfPiece, offsetsInView } from "./text";
import { tokensIn } from "./tokens";

const GROUP_ROLES = new Set(
  "heading table grid treegrid row cell dialog alert status tooltip menu listbox tree navigation form list".split(" "),
);
const OPAQUE_ROLES = new Set(["image", "frame", "embed", "canvas", "video", "audio", "progressbar", "meter"]);
const NEVER_DRAWN = /^(head|script|style|template|noscript|defs|symbol|path|title|desc)$/;
const ITEM_TOKENS = 6;
const FAR_OUTSIDE = 500; // pixels
const LONGEST_VALUE_ON_SCREEN = 1_500;

export interface Scope {
  screenOnly?: boolean;
  /** The walk stops once it has gathered about this many tokens. */
  tokens?: number;
  /** Or this many texts and controls. */
  parts?: number;
  from?: Place | undefined;
  /** The walk ends before this element. */
  until?: Element | undefined;
  /** For the members of long lists: whether one is worth reading. */
  mayMatter?: (member: Element) => boolean;
}

export class Walk {
  readonly folds: Fold[] = [];
  readonly shadowRoots: ShadowRoot[] = [];
  /** Positioned elements that it has read, which a search of the folds may come upon again. */
  readonly entered = new Set<Element>();
  /** How many texts were left out because a person could not see them. */
  unseen = 0;
  /** Where it ran out of room. */
  stoppedAt: Place | undefined;
  private ended = false;
  private room: number;
  private gathered = 0;
  private from: Place | undefined;
  /** From each element around `from` to its child on the way there. */
  private readonly wayIn = new Map<Node | null, Node>();
  private controlDepth = 0;

  constructor(private readonly scope: Scope) {
    this.room = scope.tokens ?? Infinity;
    this.from = scope.from;
    for (let at: Node | null = scope.from?.node ?? null; at; at = parentOf(at)) this.wayIn.set(parentOf(at), at);
  }

  read(element: Element, page: Setting): Part[] {
    const parts: Part[] = [];
    this.visit(element, settingAround(element, page), parts);
    return parts;
  }

  readFolds(folds: Fold[]): Part[] {
    const parts: Part[] = [];
    for (const { first, last, around } of folds) {
      this.visitSiblings(first, last.nextSibling, around, parts);
      parts.push("block");
    }
    return parts;
  }

  private visitSiblings(first: Node | null, end: Node | null, around: Setting, out: Part[]): void {
    for (let node = first; node && node !== end && !this.ended; node = node.nextSibling) this.visit(node, around, out);
  }

  private visit(node: Node, around: Setting, out: Part[]): void {
    const full = this.room <= 0 || this.gathered > (this.scope.parts ?? Infinity);
    if (full && !this.controlDepth) this.stop({ node, offset: 0 });
    if (node === this.scope.until) this.ended = true;
    if (this.ended) return;
    const offset = node === this.from?.node ? this.from.offset : 0;
    if (node === this.from?.node) this.from = undefined;
    const type = node.nodeType;
    if (type === Node.TEXT_NODE) this.visitText(node as Text, offset, around, out);
    else if (type === Node.ELEMENT_NODE) this.visitElement(node as Element, offset, around, out);
  }

  private stop(place: Place): void {
    if (!this.ended) this.stoppedAt = place;
    this.ended = true;
  }

  private fold(first: Node, last: Node, around: Setting): void {
    if (!this.controlDepth) this.folds.push({ first, last, around });
  }

  private visitText(node: Text, offset: number, around: Setting, out: Part[]): void {
    const { data } = node;
    if (!/\S/.test(data)) {
      if (data) this.visitSpace(node, around, out);
      return;
    }
    if (around.style.visibility !== "visible") return;
    const box = boxOfText(node);
    if (!this.controlDepth) this.gathered++;
    if (this.scope.screenOnly && !overlaps(box, around.view) && overlaps(box, around.reach)) {
      this.fold(node, node, around);
    } else if (!isLegible(box, around)) {
      if (!this.controlDepth && (box.top || box.bottom || box.left)) this.unseen++;
    } else if (around.private) {
      out.push({ kind: "words", node, offset: 0, text: WITHHELD, box });
    } else {
      const [from, to] = this.scope.screenOnly ? offsetsInView(node, box, around.view) : [offset, data.length];
      if (from > offset) out.push({ kind: "words", node, offset: -1, text: "(…) ", box });
      const first = out.length;
      this.addPieces(node, data, from, to, data.includes("\n") && keepsLines(around), box, out);
      if (isStruck(around.element)) for (const piece of solid(out.slice(first))) Object.assign(piece, { struck: true });
      if (to < data.length) out.push({ kind: "words", node, offset: to, text: " (…)", box });
    }
  }

  /** In highlighted code, a line's indentation is a text of its own, before the first token's element. */
  private visitSpace(node: Text, around: Setting, out: Part[]): void {
    const { data } = node;
    const [starts, breaks] = [out.at(-1) === "block", data.includes("\n")];
    if (starts && breaks) return;
    const kept = (starts || breaks) && keepsLines(around);
    if (!starts) out.push(kept ? "block" : "space");
    if (!kept || around.private || node.nextSibling?.nodeName !== "SPAN") return;
    const offset = data.lastIndexOf("\n") + 1;
    const text = keepIndent(data.slice(offset));
    if (text.length < 2) return;
    const box = boxOf(node.nextSibling as Element);
    const shows = !this.scope.screenOnly || overlaps(box, around.view);
    if (shows && isLegible(box, around)) out.push({ kind: "words", node, offset, text, box });
  }

  private addPieces(node: Node, text: string, from: number, to: number, lines: boolean, box: Box, out: Part[]): void {
    for (let offset = from; offset < to && !this.ended; ) {
      const end = endOfPiece(text, offset, to, lines);
      const piece = text.slice(offset, end);
      out.push({ kind: "words", node, offset, text: lines ? keepIndent(piece) : piece.replace(/\s+/g, " "), box });
      if (lines && piece.endsWith("\n")) out.push("block");
      if (!this.controlDepth || text.length >= LONGEST_VALUE) this.room -= tokensIn(piece.trim());
      offset = end;
      if (this.room <= 0 && offset < to && !(this.controlDepth && text.length < LONGEST_VALUE))
        this.stop({ node, offset });
    }
  }

  private visitElement(element: Element, offset: number, around: Setting, out: Part[]): void {
    const tag = element.localName;
    if (tag === "br") {
      out.push("block");
      return;
    }
    if (NEVER_DRAWN.test(tag) || element.hasAttribute("data-tabhand-omit")) return;
    if (!element.checkVisibility() && !isVisibleOtherwise(element)) return;
    const setting = this.enter(element, around);
    if (!setting) return;
    const { display } = setting;
    const gap = display === "inline" || display === "contents" ? null : display.startsWith("inline") ? "box" : "block";
    if (gap) out.push(gap);
    let role = isSublist(element, around) ? "list" : roleOf(element);
    if (!role && !this.controlDepth && isNamedPicture(element)) role = "image";
    if (tag === "li" && !this.from) this.addSign(markerOf(setting), setting, out, true);
    const isItem = CONTROL_ROLES.has(role) || OPAQUE_ROLES.has(role);
    if (isItem && !this.from) this.addItem(element, role, offset, setting, around, out);
    else this.addContent(element, role, setting, around, out);
    if (gap) out.push(gap);
  }

  private addSign(text: string, setting: Setting, out: Part[], leads = false): void {
    if (!text || setting.private || this.controlDepth) return;
    const box = boxOf(setting.element);
    if (!this.shows(box, setting) || isTransparent(setting)) return;
    out.push({ kind: "words", node: setting.element, offset: 0, text: ` ${text} `, box, leads });
  }

  /** Gives no setting for an element that is folded away. */
  private enter(element: Element, around: Setting): Setting | undefined {
    const tag = element.localName;
    const measured =
      this.scope.screenOnly && !around.inView && tag !== "html" && tag !== "body" && !isNativeField(element);
    const setting = measured && isOffScreen(element, around.screen) ? undefined : settingIn(element, around);
    if (!setting || (measured && setting.own.view !== around.screen && isOffScreen(element, setting.own.view))) {
      if (isParked(boxOf(element), around.reach) && element.textContent.trim()) this.unseen++;
      this.fold(element, element, around);
      return undefined;
    }
    if (setting.own !== around) this.entered.add(element);
    if (measured && !setting.scrolls) setting.inView = isAllInView(element, setting.view);
    return setting;
  }

  private addContent(element: Element, role: string, setting: Setting, around: Setting, out: Part[]): void {
    const more = setting.scrolls ? moreIn(element) : [];
    const active = !this.controlDepth && !this.from && invitesClick(setting, around);
    const grouped = GROUP_ROLES.has(role) && !this.controlDepth;
    if (!more.length && !active && !grouped) {
      this.visitChildren(element, setting, out);
      return;
    }
    const children: Part[] = [];
    this.visitChildren(element, setting, children);
    const box = active ? boxOf(element) : NOWHERE;
    const shows = active && this.shows(box, setting) && !isTransparent(setting);
    if (grouped || more.length) {
      out.push({
        kind: "group",
        node: element,
        role: grouped ? role : "scroller",
        facts: more,
        active: shows,
        children,
      });
    } else if (shows) {
      const kind =
        element.hasAttribute("draggable") || /grab|move/.test(setting.style.cursor) ? "draggable" : "clickable";
      out.push({ kind: "item", node: element, role: kind, name: "", facts: factsOf(element, role, ""), box, children });
    } else for (const child of children) out.push(child);
  }

  private shows(box: Box, setting: Setting): boolean {
    const clip = this.scope.screenOnly ? setting.own.view : setting.own.reach;
    return overlaps(box, clip) && setting.style.visibility === "visible";
  }

  private addItem(node: Element, role: string, offset: number, setting: Setting, around: Setting, out: Part[]): void {
    const standIn = standInFor(node, role, setting);
    const face = standIn ? settingIn(standIn, settingAround(standIn, pageSetting(setting.screen))) : setting;
    const box = boxOf(face.element);
    const shows = this.shows(box, face);
    if (!shows && this.scope.screenOnly && hasArea(box) && !overlaps(box, face.own.view)) {
      this.fold(node, node, around);
      return;
    }
    if (isTransparent(setting) && !worksUnseen(node, role, setting, around)) {
      if (shows && role === "link") this.unseen++;
      return;
    }
    const children: Part[] = [];
    const open =
      !OPAQUE_ROLES.has(role) || role === "progressbar" || (/image|embed/.test(role) && node.firstElementChild);
    if (open && !standIn && !(shows && isSaidByName(node, role))) {
      this.addInside(node, offset, setting, box, children);
    }
    // A link around floated or positioned content has no box of its own.
    if (!shows && !children.some((child) => typeof child !== "string")) return;
    const name = nameOf(node);
    const clickable = role === "image" && !this.controlDepth && invitesClick(setting, around);
    const facts = standIn && !isSeenThroughLabel(node) ? statesOf(node, role) : factsOf(node, role, name);
    const item: Item = { kind: "item", node, role, name, facts, box, children };
    if (clickable) item.role = "clickable";
    this.room -= tokensIn(name) + ITEM_TOKENS;
    this.gathered++;
    out.push(item);
  }

  private addInside(element: Element, offset: number, setting: Setting, box: Box, out: Part[]): void {
    if (isNativeField(element)) {
      const long = element.value.length > LONGEST_VALUE && !(element instanceof HTMLSelectElement);
      if (!long || isSensitive(element)) return;
      const value = withoutSecrets(shownValue(element));
      const to = this.scope.screenOnly ? Math.min(value.length, LONGEST_VALUE_ON_SCREEN) : value.length;
      this.addPieces(element, value, offset, to, true, box, out);
      if (to < value.length) out.push({ kind: "words", node: element, offset: to, text: " (…)", box });
    } else if (isEditor(element)) {
      this.visitChildren(element, setting, out);
    } else {
      this.controlDepth++;
      this.visitChildren(element, setting, out);
      this.controlDepth--;
    }
  }

  private visitChildren(element: Element, setting: Setting, out: Part[]): void {
    const tag = element.localName;
    const resumed = this.from && this.wayIn.get(element);
    const listed = tag === "slot" || tag === "details" ? listedChildren(element) : undefined;
    if (listed) {
      for (const child of listed.slice(Math.max(listed.indexOf(resumed as Node), 0))) this.visit(child, setting, out);
      return;
    }
    const maySkip = element.hasAttribute("hidden") || element.hasAttribute("style");
    if (maySkip && setting.style.contentVisibility === "hidden") return;
    const root = shadowRootOf(element);
    if (root) {
      this.shadowRoots.push(root);
      watchPasswordsIn(root);
    }
    const parent = root ?? element;
    if (!parent.firstChild && !this.controlDepth && element instanceof HTMLElement && hasArea(boxOf(element))) {
      this.addSign(generatedText(element), setting, out);
    }
    const { screenOnly, mayMatter } = this.scope;
    const long = (screenOnly || mayMatter) && !resumed && parent.childElementCount > LONG_LIST;
    if (long && mayMatter) {
      for (let child = parent.firstChild; child; child = child.nextSibling) {
        if (!(child instanceof Element) || mayMatter(child)) this.visit(child, setting, out);
      }
      return;
    }
    const [before, after] = (long && stretchInView(parent, setting.view)) || [null, null];
    if (before) this.fold(parent.firstElementChild as Node, before, setting);
    for (const stuck of before ? stuckBefore(before, setting.view) : []) this.visit(stuck, setting, out);
    this.visitSiblings(resumed || (before ? before.nextSibling : parent.firstChild), after, setting, out);
    if (after) this.fold(after, parent.lastChild as Node, setting);
  }
}

/** The children of the elements that do not simply draw their own. */
function listedChildren(element: Element): Node[] | undefined {
  if (element instanceof HTMLDetailsElement) {
    return element.open ? undefined : [...element.querySelectorAll(":scope > summary")].slice(0, 1);
  }
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : undefined;
}

function isParked(box: Box, reach: Box): boolean {
  return hasArea(reach) && (box.right < reach.left - FAR_OUTSIDE || box.bottom < reach.top - FAR_OUTSIDE);
}

function isSublist(element: Element, around: Setting): boolean {
  const tag = element.localName;
  return (tag === "ul" || tag === "ol") && around.element.localName === "li" && !roleOf(element);
}

function keepsLines(setting: Setting): boolean {
  return setting.style.whiteSpaceCollapse !== "collapse";
}

/** Code needs its indentation, and no-break spaces outlast the tidying of white space. */
function keepIndent(line: string): string {
  return line
    .replace(/^[ \t]{2,}|^\t/, (indent) => "\0".repeat(indent.replaceAll("\t", "  ").length))
    .replace(/\s+/g, " ")
    .replaceAll("\0", "\u00a0");
}
