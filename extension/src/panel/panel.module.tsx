import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/overlays.css";
import "./styles/shell.css";
import "./styles/transcript.css";
import "./styles/markdown.css";
import "./styles/dock.css";
import "./styles/pages.css";
import "./state/preferences";
import "./state/errands";
import { render } from "preact";
import { App } from "./App";
import { language } from "./i18n";

document.documentElement.lang = language;
render(<App />, document.getElementById("app") as HTMLElement);
