// What follows the screen in an outline: the rest of its forms, then the rest of the page, folded.
import { boxOf, overlaps, viewport } from "../dom/boxes";
import { givenName, nameOf, shorten, squeeze } from "../dom/names";
import { FIELD_ROLES, levelOf, roleOf, TOGGLE_ROLES } from "../dom/roles";
import { isSensitive, withoutSecrets } from "../dom/sensitive";
import { pageSetting, settingAround, settingIn } from "../dom/setting";
import { standingMatches } from "../dom/standing";
import { closest, contains } from "../dom/tree";
import { Walk } from "./build";
import { counted, moreIn, rowCount } from "./facts";
import type { Fold } from "./folds";
import { type Line, labelled, layOut, note, type Span } from "./layout";
import { eachPart } from "./parts";
import { prune } from "./prune";
import type { Screen } from "./screen";
import { HEADINGS, sectionOf } from "./sections";
import type { Writer } from "./write";

const REGIONS = "nav, aside, footer, form, table, iframe, [role=navigation], [role=grid], [role=table]";
const FIELDS = "input:not([type=hidden]), select, textarea";
const MOST_PREVIEWED = 3_000; // tokens, before they are cut short
const PREVIEW_CHARS = 80;
const FORM = { fields: 60, tokens: 900 };
const START_OF_LONG_FORM = 4; // texts and controls
const SMALL_REST = { parts: 14, tokens: 150 };
const MOST_ENTRIES = 6;
const MOST_CANDIDATES = 300;

export function writeRest(screen: Screen, writer: Writer): void {
  const forms = formsOn(screen);
  const inForm = (fold: Fold) => forms.some((form) => contains(form, fold.around.element));
  for (const form of forms) writeRestOfForm(form, screen.walk.folds, writer);
  const more = moreIn(document.scrollingElement ?? document.documentElement, viewport());
  const folds = screen.walk.folds.filter((fold) => !inForm(fold));
  if (!folds.length && !more.length) return;
  const entries = entriesOf(screen, forms);
  if (!entries.length && !more.length) return;
  const small = !entries.length || (entries.length < 3 && document.documentElement.scrollHeight < 4 * innerHeight);
  const rest = more.length && small ? preview(folds, SMALL_REST.parts) : undefined;
  const shown = rest && (rest.complete || !entries.length) ? rest.lines : foldedMap(entries);
  const head = note(`… off screen${more.length ? `, ${more.join(", ")}` : ""}${shown.length ? ":" : ""}`);
  const cut = writer.write([head, ...shown], { spare: 12, most: SMALL_REST.tokens + 40, split: false });
  if (cut || (shown === rest?.lines && !rest.complete))
    writer.write([note("… all or find reads on", 1)], { split: false });
}

function formsOn({ lines }: Screen): Element[] {
  const fields = lines.flatMap(({ spans }) =>
    spans.filter(({ role = "" }) => FIELD_ROLES.has(role) || TOGGLE_ROLES.has(role)),
  );
  return [...new Set(fields.flatMap(({ node }) => (node as Element).closest("form") ?? closest(node, "form") ?? []))];
}

function writeRestOfForm(form: Element, folds: Fold[], writer: Writer): void {
  const count = form.querySelectorAll(FIELDS).length;
  const { lines, complete } = preview(
    folds.filter((fold) => contains(form, fold.around.element)),
    count > FORM.fields ? START_OF_LONG_FORM : Infinity,
  );
  if (!lines.length) return;
  const head = { depth: 0, spans: [{ ...labelled(form, "form", ""), text: "… off screen in form", after: ":" }] };
  const cut = writer.write([head, ...lines], { spare: 40, most: FORM.tokens, split: false });
  if (!cut && complete) return;
  const submit = [...form.querySelectorAll("[type=submit], button:not([type])")].findLast((each) =>
    each.checkVisibility(),
  );
  const end = submit && !isSensitive(submit) ? [labelled(submit, "button", nameOf(submit))] : [];
  const tail = [
    note(`… root reads all its ${counted(count, "field")}`, 1),
    ...end.map((span) => ({ depth: 1, spans: [span] })),
  ];
  writer.write(tail, { split: false });
}

function preview(folds: Fold[], mostParts: number): { lines: Line[]; complete: boolean } {
  const walk = new Walk({ tokens: MOST_PREVIEWED, parts: mostParts });
  const parts = prune(walk.readFolds(folds));
  const lines = eachPart(parts).next().done ? [] : layOut(parts, 1).map(shortened);
  return { lines, complete: !walk.stoppedAt };
}

/** Cuts a line's text short and says so. Its controls stay. */
function shortened(line: Line): Line {
  const total = line.spans.reduce((sum, span) => sum + (span.fromPage ? span.text.length : 0), 0);
  if (total <= PREVIEW_CHARS * 1.5) return line;
  let room = PREVIEW_CHARS;
  const spans = line.spans.flatMap((span): Span[] => {
    if (!span.fromPage) return [span];
    const text = room > 0 ? span.text.slice(0, room + span.text.slice(room).search(/\s(?!\d)|$/)) : "";
    room -= span.text.length;
    return text && text.length < PREVIEW_CHARS * 2 ? [{ ...span, text }] : [];
  });
  const cut = { node: document, offset: 0, text: ` (… preview of ${total} characters)` };
  return { depth: line.depth, spans: [...spans, cut] };
}

interface Entry {
  element: Element;
  rank: number;
  distance: number;
}

/** Headings and regions that are not on screen, in document order. */
function entriesOf({ walk, page, lines }: Screen, forms: Element[]): Entry[] {
  const onScreen = new Set(lines.flatMap(({ spans }) => spans.map(({ node }) => node)));
  const found = [document, ...walk.shadowRoots].flatMap((root) => standingMatches(root, `${HEADINGS}, ${REGIONS}`));
  const rankOf = (element: Element) =>
    element.matches(HEADINGS) ? levelOf(element) : element.matches("table, iframe") ? 3.5 : 2.5;
  const ranked = found.map((element) => ({ element, rank: rankOf(element) }));
  const worst = ranked.map(({ rank }) => rank).sort((a, b) => a - b)[MOST_CANDIDATES] ?? Infinity;
  const candidates = ranked.filter(({ rank }) => rank <= worst).slice(0, MOST_CANDIDATES * 2);
  return candidates.flatMap(({ element, rank }) => {
    if (onScreen.has(element) || forms.includes(element)) return [];
    if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return [];
    const box = boxOf(element);
    if (overlaps(box, page.screen) || !overlaps(box, box)) return [];
    const distance = Math.max(box.top - page.screen.bottom, 2 * (page.screen.top - box.bottom));
    return [{ element, rank, distance }];
  });
}

function foldedMap(entries: Entry[]): Line[] {
  const chosen = new Map<Entry, Span>();
  for (const entry of entries
    .toSorted((a, b) => a.rank - b.rank || a.distance - b.distance)
    .slice(0, MOST_ENTRIES * 3)) {
    if (chosen.size === MOST_ENTRIES) break;
    const inChosen = [...chosen.keys()].some(({ element }) => element.contains(entry.element));
    const span = !inChosen && spanOf(entry.element);
    if (span) chosen.set(entry, span);
  }
  const lines = entries.flatMap((entry) => chosen.get(entry) ?? []).map((span) => ({ depth: 1, spans: [span] }));
  const left = entries.length - chosen.size;
  return chosen.size === MOST_ENTRIES && left ? [...lines, note(`… ${left} more; all or find reads on`, 1)] : lines;
}

function spanOf(element: Element): Span | undefined {
  if (isSensitive(element)) return undefined;
  const role = roleOf(element) || "region";
  const page = pageSetting();
  if (role !== "heading") {
    if (!overlaps(boxOf(element), settingIn(element, settingAround(element, page)).own.reach)) return undefined;
    const name = givenName(element) || role === "frame" ? shorten(nameOf(element), 50) : "";
    const span = labelled(
      element,
      role,
      name,
      /table|grid/.test(role) ? [counted(rowCount(element), "row")] : countsIn([element]),
    );
    return { ...span, role: "entry" };
  }
  // Only the words that a person could read, which a name is not limited to.
  const words = [...eachPart(new Walk({ tokens: 60 }).read(element, page))];
  const name = squeeze(words.map((part) => (part.kind === "words" ? part.text : "")).join(""));
  const label = "#".repeat(levelOf(element));
  return name
    ? labelled(element, label, shorten(withoutSecrets(name), 50), countsIn(sectionOf(element).blocks))
    : undefined;
}

function countsIn(blocks: Element[]): string[] {
  const count = (selector: string) => blocks.reduce((sum, block) => sum + block.querySelectorAll(selector).length, 0);
  const fields = count(FIELDS);
  const links = fields ? 0 : count("a");
  const buttons = fields || links ? 0 : count("button");
  const [number, noun] = fields ? [fields, "field"] : links ? [links, "link"] : [buttons, "button"];
  return number ? [counted(number, noun)] : [];
}
