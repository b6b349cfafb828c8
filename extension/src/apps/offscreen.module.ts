// The document that runs retained pages while no panel is open.
import { openLink } from "../link";
import { Stage } from "./frames/stage";

let attending = false;
const { host } = openLink(({ state }) => {
  if (attending) close(); // its pages ended with the host that it was opened for
  attending = state === "ready";
  if (attending) host.notify("apps.offscreen_ready", {});
});
const stage = new Stage(host);
host.listen("apps.mount", (mount) => stage.mount(mount));
host.listen("apps.unmount", ({ instance }) => stage.unmount(instance));
