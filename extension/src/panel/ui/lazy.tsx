import { signal } from "@preact/signals";
import type { ComponentType } from "preact";
import { showFailure } from "../toast";

/** A component whose module, with a default export, is fetched when it is first shown. */
export function lazy<P extends object>(load: () => Promise<{ default: ComponentType<P> }>): ComponentType<P> {
  const loaded = signal<ComponentType<P>>();
  let asked = false;
  const keep = (module: { default: ComponentType<P> }): void => {
    loaded.value = module.default;
  };
  return (props) => {
    if (!asked) load().then(keep, showFailure);
    asked = true;
    const Loaded = loaded.value;
    return Loaded ? <Loaded {...props} /> : null;
  };
}
