// Adds to a frame's page engine the parts that most runs never need.
import { Failure } from "../rpc";
import { lineTo } from "./frames";
import { host } from "./host";

const loaded = new WeakMap<object, string[]>();

host.handle("frames.load", async ({ tab, frame, name }) => {
  const line = await lineTo(tab, frame);
  if (loaded.get(line)?.includes(name)) return {};
  await chrome.scripting
    .executeScript({ target: { tabId: tab, frameIds: [frame] }, files: [`${name}.js`], injectImmediately: true })
    .catch(() => Promise.reject(new Failure("navigated", "The page changed. Look again.")));
  loaded.set(line, [...(loaded.get(line) ?? []), name]);
  return {};
});
