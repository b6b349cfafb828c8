// A heading stands for all that follows it, up to the next heading of its rank.
import { levelOf } from "../dom/roles";

export const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";

export interface Section {
  /** The heading, or the box that it titles, and the siblings after it. */
  blocks: Element[];
  parent: Element;
  /** The first sibling that is no longer part of it. */
  until: Element | undefined;
}

export function sectionOf(heading: Element): Section {
  const level = levelOf(heading);
  const closes = (element: Element) => {
    const next = element.matches(HEADINGS) ? element : element.querySelector(HEADINGS);
    return next !== null && levelOf(next) <= level;
  };
  // A heading is often wrapped, with a few controls, in a header of its own.
  let first = heading;
  const brief = heading.textContent.length + 60;
  for (let up = first.parentElement; up && up !== document.body; up = up.parentElement) {
    if (up.childElementCount > 4 || up.querySelector(HEADINGS) !== heading) break;
    if (up.querySelectorAll("*")[30] || up.textContent.replace(/\s+/g, " ").length > brief) break;
    first = up;
  }
  const blocks = [first];
  let next = first.nextElementSibling;
  for (; next && !closes(next); next = next.nextElementSibling) blocks.push(next);
  return { blocks, parent: first.parentElement ?? first, until: next ?? undefined };
}
