// Puts the hooks for dialogs and file choosers into a page's own world.
import { Failure } from "../rpc";
import { host } from "./host";

host.handle("frames.hook", async ({ tab, frame }) => {
  const target = { tabId: tab, frameIds: [frame] };
  await chrome.scripting
    .executeScript({ target, files: ["hooks.js"], world: "MAIN", injectImmediately: true })
    .catch(() => {
      throw new Failure("navigated", "The page was replaced before anything was done. Take a new snapshot.");
    });
  return {};
});
