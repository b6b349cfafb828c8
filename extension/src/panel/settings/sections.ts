// The pages of the settings, in order. Each needs the texts `settings_ID` and `settingsHint_ID`.
import type { ComponentType } from "preact";
import type { IconName } from "../ui/Icon";
import { Workflows } from "../workflows/Workflows";
import { Agents } from "./Agents";
import { Appearance } from "./Appearance";
import { Assistant } from "./Assistant";
import { Models } from "./Models";
import { Secrets } from "./Secrets";
import { Servers } from "./Servers";
import { Sites } from "./Sites";
import { Skills } from "./Skills";
import { Tools } from "./Tools";

export interface Section {
  id: string;
  group: "assistant" | "privacy" | "panel";
  icon: IconName;
  Page: ComponentType;
}

export const SECTIONS: Section[] = [
  { id: "models", group: "assistant", icon: "model", Page: Models },
  { id: "instructions", group: "assistant", icon: "text", Page: Assistant },
  { id: "tools", group: "assistant", icon: "tool", Page: Tools },
  { id: "skills", group: "assistant", icon: "book", Page: Skills },
  { id: "workflows", group: "assistant", icon: "play", Page: Workflows },
  { id: "servers", group: "assistant", icon: "plug", Page: Servers },
  { id: "sites", group: "privacy", icon: "shield", Page: Sites },
  { id: "secrets", group: "privacy", icon: "key", Page: Secrets },
  { id: "agents", group: "privacy", icon: "terminal", Page: Agents },
  { id: "appearance", group: "panel", icon: "expand", Page: Appearance },
];
