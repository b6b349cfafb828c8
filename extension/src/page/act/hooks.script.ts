// Runs in the page's own world, and only in a document that is acted on without the debugger or given a file.
// While no action is under way nothing answers, and every function does what it always did.
import { ANSWERED, type Answered, ASKED, type Asked, FRAME_DUE, say } from "./hook-line";

const INSTALLED = Symbol.for("tabhand.hooks");

function ask(kind: Asked["kind"], text: unknown): Answered | undefined {
  let answer: Answered | undefined;
  const hear = (event: Event): void => {
    answer = JSON.parse((event as CustomEvent<string>).detail);
  };
  addEventListener(ANSWERED, hear);
  say(ASKED, { kind, text: String(text ?? "") });
  removeEventListener(ANSWERED, hear);
  return answer;
}

function hookDialogs(): void {
  const { alert, confirm, prompt, open } = window;
  window.alert = (message) => void (ask("alert", message) ?? alert(message ?? ""));
  window.confirm = (message) => ask("confirm", message)?.accept ?? confirm(message);
  window.prompt = (message, preset) => {
    const answer = ask("prompt", message);
    if (!answer) return prompt(message, preset);
    return answer.accept ? (answer.text ?? preset ?? "") : null;
  };
  window.open = (...given) => {
    const opened = open(...given);
    if (!opened) ask("popup", URL.parse(given[0] ?? "", document.baseURI)?.href);
    return opened;
  };
}

/** The engine hears of a click on a file input only if that is in the document. */
function hookChoosers(): void {
  const { click } = HTMLElement.prototype;
  for (const name of ["click", "showPicker"] as const) {
    const original = HTMLInputElement.prototype[name];
    HTMLInputElement.prototype[name] = function (this: HTMLInputElement) {
      if (this.type !== "file" || !ask("chooser", "")) return original.call(this);
      const detached = !this.isConnected;
      if (detached) document.documentElement.append(this);
      click.call(this);
      if (detached) this.remove();
    };
  }
}

/** A hidden tab draws few frames or none, so the engine calls for those that it waits on. */
function hookFrames(): void {
  const { requestAnimationFrame: request, cancelAnimationFrame: cancel } = window;
  const due = new Map<number, FrameRequestCallback>();
  window.requestAnimationFrame = (callback) => {
    if (!document.hidden) return request(callback);
    const id = request((time) => due.delete(id) && callback(time));
    due.set(id, callback);
    return id;
  };
  window.cancelAnimationFrame = (id) => {
    due.delete(id);
    cancel(id);
  };
  addEventListener(FRAME_DUE, () => {
    const time = performance.now();
    // As microtasks, so that one that throws is reported and stops no other.
    for (const [id, callback] of due) queueMicrotask(() => due.delete(id) && callback(time));
  });
}

if (!(INSTALLED in window)) {
  Object.defineProperty(window, INSTALLED, { value: true });
  hookDialogs();
  hookChoosers();
  hookFrames();
}
