// What app pages need that only the service worker can do.
import { Failure } from "../../rpc";
import { host } from "../host";

// There can be only one offscreen document, so opening and closing take turns.
let turn: Promise<unknown> = Promise.resolve();

function inTurn(work: () => Promise<void>): Promise<void> {
  const done = turn.then(work);
  turn = done.catch(() => {});
  return done;
}

async function closeOffscreen(): Promise<void> {
  if (await chrome.offscreen?.hasDocument()) await chrome.offscreen.closeDocument();
}

host.handle("apps.open_offscreen", async () => {
  if (!chrome.offscreen) throw new Failure("unsupported", "This browser cannot run pages while the panel is closed.");
  await inTurn(async () => {
    await closeOffscreen();
    const justification = "Keeps the app pages that asked for it running while the side panel is closed.";
    await chrome.offscreen.createDocument({ url: "offscreen.html", reasons: ["IFRAME_SCRIPTING"], justification });
  });
  return {};
});

host.listen("apps.close_offscreen", () => void inTurn(closeOffscreen));

host.handle("apps.open_link", async ({ url }) => {
  await chrome.tabs.create({ url });
  return {};
});

host.handle("apps.download", async ({ url, name }) => {
  await chrome.downloads.download({ url, filename: name || undefined });
  return {};
});
