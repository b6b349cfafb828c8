// What is on screen, as lines.
import { type Box, viewport } from "../dom/boxes";
import { isOmitted } from "../dom/sensitive";
import { pageSetting, type Setting } from "../dom/setting";
import { closest } from "../dom/tree";
import { Walk } from "./build";
import { straysIn } from "./folds";
import { type Line, layOut } from "./layout";
import { dialogsFirst, prune } from "./prune";

export interface Screen {
  page: Setting;
  walk: Walk;
  lines: Line[];
  /** A modal dialog hides some of the page. */
  covered: boolean;
}

export function readScreen(window: Box | null | undefined): Screen {
  const page = pageSetting(window ?? viewport());
  const walk = new Walk({ screenOnly: true });
  const built = walk.read(document.documentElement, page);
  const strays = new Set<Element>();
  for (const stray of straysIn(walk.folds, page.screen)) {
    const read = closest(stray, (at) => (at === stray ? walk.entered.has(at) : strays.has(at)));
    strays.add(stray);
    if (!read && !isOmitted(stray)) built.push("block", ...walk.read(stray, page));
  }
  const { parts, covered } = dialogsFirst(prune(built));
  return { page, walk, lines: layOut(parts), covered };
}
