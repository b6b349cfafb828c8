// Hands the elements behind refs to one script, which runs in the page's own world.
import { Failure } from "../rpc";
import { locate } from "./dom/locate";
import { onRelease, type PageHandlers } from "./visit";

let loan: AbortController | undefined;

onRelease(() => loan?.abort());

/** An event's detail does not cross worlds, and its related target does not leave a shadow root. A submitter does. */
function carrying(type: string, element: Element): Event {
  if (element instanceof HTMLElement) return new SubmitEvent(type, { submitter: element });
  return new FocusEvent(type, { relatedTarget: element });
}

export const lendHandlers = {
  "page.lend": ({ channel }, visit) => {
    loan?.abort();
    loan = new AbortController();
    const scriptWindow = window.top ?? window;
    const answer = (asked: Event): void => {
      const reply = `${channel}!`;
      try {
        scriptWindow.dispatchEvent(carrying(reply, locate({ ref: (asked as InputEvent).data }, visit)));
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        scriptWindow.dispatchEvent(new InputEvent(reply, { data: `${error.code}: ${error.message}` }));
      }
    };
    try {
      scriptWindow.addEventListener(channel, answer, { signal: loan.signal });
    } catch {
      // A sandboxed frame is out of the script's reach too.
    }
    return {};
  },
} satisfies PageHandlers;
