// Hands the elements behind refs to one script, which runs in the page's own world.
import { Failure } from "../rpc";
import { locate } from "./dom/locate";
import { onRelease, type PageHandlers } from "./visit";

let loan: AbortController | undefined;

onRelease(() => loan?.abort());

export const lendHandlers = {
  "page.lend": ({ channel }, visit) => {
    loan?.abort();
    loan = new AbortController();
    const scriptWindow = window.top ?? window;
    const answer = (asked: Event): void => {
      const reply = (init: InputEventInit) => scriptWindow.dispatchEvent(new InputEvent(`${channel}!`, init));
      try {
        // A target range is the one part of an event that crosses worlds and keeps a node of a closed shadow root.
        const node = locate({ ref: (asked as InputEvent).data }, visit);
        const range = new StaticRange({ startContainer: node, startOffset: 0, endContainer: node, endOffset: 0 });
        reply({ targetRanges: [range] });
      } catch (error) {
        if (error instanceof Failure) reply({ data: `${error.code}: ${error.message}` });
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
