// Roles as an outline names them: ARIA's, and plainer words for a few native controls.

const words = (list: string) => new Set(list.split(" "));

/** Controls that hold a value, and are not named by what is inside them. */
export const FIELD_ROLES = words("textbox searchbox combobox spinbutton slider select file");
export const TOGGLE_ROLES = words("checkbox radio switch menuitemcheckbox menuitemradio");
export const CONTROL_ROLES = new Set([
  ...FIELD_ROLES,
  ...TOGGLE_ROLES,
  ...words("button link tab option menuitem treeitem"),
]);

const BY_TAG = new Map(
  Object.entries({
    article: "article",
    aside: "aside",
    audio: "audio",
    button: "button",
    canvas: "canvas",
    dialog: "dialog",
    embed: "embed",
    footer: "footer",
    form: "form",
    frame: "frame",
    header: "header",
    iframe: "frame",
    img: "image",
    li: "listitem",
    main: "main",
    meter: "meter",
    nav: "navigation",
    object: "embed",
    option: "option",
    progress: "progressbar",
    select: "select",
    summary: "button",
    table: "table",
    td: "cell",
    textarea: "textbox",
    th: "cell",
    tr: "row",
    video: "video",
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, "heading"])),
  }),
);
const BY_INPUT_TYPE: Record<string, string> = {
  button: "button",
  checkbox: "checkbox",
  file: "file",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};
const SAME_AS = new Map(
  Object.entries({
    alertdialog: "dialog",
    banner: "header",
    columnheader: "cell",
    complementary: "aside",
    contentinfo: "footer",
    gridcell: "cell",
    img: "image",
    rowheader: "cell",
  }),
);
// A role is written outside quotes, so a page must not be able to choose the word.
const KNOWN = new Set([
  ...[...CONTROL_ROLES].filter((role) => role !== "select" && role !== "file"),
  ...words("alert article cell dialog form grid heading image listbox listitem main menu meter navigation"),
  ...words("progressbar row search status table tooltip tree treegrid"),
]);

/** Empty for an element that has none. */
export function roleOf(element: Element): string {
  const native = nativeRole(element);
  const given = element.getAttribute("role")?.trim().toLowerCase().split(" ")[0];
  if (!given || native === "select" || native === "file" || native === "frame") return native;
  const role = SAME_AS.get(given) ?? (KNOWN.has(given) ? given : "");
  if (CONTROL_ROLES.has(native) && !CONTROL_ROLES.has(role)) return native;
  return given === "presentation" || given === "none" ? "" : role || native;
}

function nativeRole(element: Element): string {
  const tag = element.localName;
  if (tag === "a" || tag === "area") return element.hasAttribute("href") ? "link" : "";
  if (tag === "input") return BY_INPUT_TYPE[(element as HTMLInputElement).type] ?? "textbox";
  return BY_TAG.get(tag) ?? (isEditor(element) ? "textbox" : "");
}

/** The outermost element of an editable region. */
export function isEditor(element: Element): element is HTMLElement {
  if (element.localName === "body" && document.designMode === "on") return true;
  if (!element.hasAttribute("contenteditable") || !(element instanceof HTMLElement)) return false;
  return element.isContentEditable && !element.parentElement?.isContentEditable;
}

export function isNativeField(element: Element): element is HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement {
  const tag = element.localName;
  return tag === "input" || tag === "textarea" || tag === "select";
}

export function levelOf(heading: Element): number {
  const level = Number(heading.getAttribute("aria-level") ?? heading.localName[1]);
  return level >= 1 && level <= 6 ? Math.floor(level) : 2;
}
