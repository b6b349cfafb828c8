// Runs inside every page, before the page's own code. No browser tells a document that one of its frames crashed or
// was clicked, so this does. It takes what it needs now, since the page may replace any global later.
import { LEFT, PRELUDE, type Pulse } from "./signals";

const { port1, port2 } = new MessageChannel();
const say: (message: Pulse | typeof LEFT) => void = port1.postMessage.bind(port1);
const now = performance.now.bind(performance);
const activation = Object.getOwnPropertyDescriptor(UserActivation.prototype, "isActive");
const isActive = activation?.get?.bind(navigator.userActivation);
let clicks = 0;
let clickedAt = 0;

// Keys do not count: a page can take the focus while the user types elsewhere. Pressing a button by key is a click.
addEventListener(
  "click",
  (event) => {
    if (!event.isTrusted || !isActive?.()) return;
    clicks += 1;
    clickedAt = now();
  },
  true,
);
addEventListener("pagehide", (event) => event.isTrusted && say(LEFT), true);
port1.onmessage = () => say({ clicks, sinceClick: now() - clickedAt });
parent.postMessage(PRELUDE, "*", [port2]);
document.currentScript?.remove();
