// How the panel looks in this browser profile. Local storage is read without a wait, so nothing shifts at opening.
import { effect, type Signal, signal } from "@preact/signals";

/** A text that outlasts the panel, and is the same in the panels of all windows. */
function remembered(key: string, usual: string): Signal<string> {
  const value = signal(localStorage.getItem(key) ?? usual);
  effect(() => (value.value === usual ? localStorage.removeItem(key) : localStorage.setItem(key, value.value)));
  addEventListener("storage", (event) => {
    if (event.key === key) value.value = event.newValue ?? usual;
  });
  return value;
}

export const contentWidth = remembered("contentWidth", "100%");

effect(() => document.documentElement.style.setProperty("--content-width", contentWidth.value));
