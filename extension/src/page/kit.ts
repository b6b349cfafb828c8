// What the engine lends to the scripts that are loaded later. A copy of their own would know neither a run's refs nor
// which fields have been given a secret.
import { Failure } from "../rpc";
import { boxOf } from "./dom/boxes";
import { styleOf } from "./dom/contrast";
import { locate } from "./dom/locate";
import { perReading } from "./dom/memo";
import { nameOf } from "./dom/names";
import { withRefs } from "./dom/refs";
import { isOmitted, isSensitive, WITHHELD, withoutSecrets } from "./dom/sensitive";
import { isLegible, isTransparent, pageSetting, settingAround, settingIn } from "./dom/setting";
import { childrenOf, closest, contains, lineage, parentOf, queryAll, shadowRootOf } from "./dom/tree";
import { isVisible } from "./dom/visible";
import { frameKey } from "./frames";
import { shownValue } from "./outline/facts";
import { onRelease, type PageHandlers } from "./visit";

function kitFor(handlers: object) {
  return {
    ...{ Failure, onRelease, frameKey, locate, withRefs, perReading, nameOf, shownValue, boxOf, styleOf },
    ...{ isOmitted, isSensitive, WITHHELD, withoutSecrets },
    ...{ isLegible, isTransparent, isVisible, pageSetting, settingAround, settingIn },
    ...{ childrenOf, closest, contains, lineage, parentOf, queryAll, shadowRootOf },
    /** A script that is loaded twice keeps its first handlers, and so their state. */
    addHandlers: (more: PageHandlers) => void Object.assign(handlers, { ...more, ...handlers }),
  };
}

export type Kit = ReturnType<typeof kitFor>;

export function offerKit(handlers: object): void {
  Object.assign(globalThis, { tabhandKit: kitFor(handlers) });
}
