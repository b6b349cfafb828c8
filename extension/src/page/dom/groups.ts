// What tells the "Name" of a billing address from that of a delivery address.
import { givenName, shorten, squeeze, textIn } from "./names";
import { isSensitive, withoutSecrets } from "./sensitive";
import { lineage } from "./tree";

const GROUP = "fieldset, form, dialog, section, nav, [role=group], [role=radiogroup], [role=dialog], [role=region]";

/** The name of the nearest group around the element that has one. */
export function groupOf(element: Element): string {
  for (const around of lineage(element)) {
    if (around === element || !around.matches(GROUP) || isSensitive(around)) continue;
    const legend = around.querySelector(":scope > legend");
    const name = givenName(around) || (legend && !isSensitive(legend) ? squeeze(textIn(legend)) : "");
    if (name) return shorten(withoutSecrets(name), 80);
  }
  return "";
}
