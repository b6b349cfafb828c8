// What this panel is looking at. Everything else belongs to the host.
import { signal } from "@preact/signals";

const CHOSEN = "session";

export const screen = signal<"chat" | "history" | "settings">("chat");
export const settingsSection = signal("");

/** Empty for a new chat. */
export const sessionId = signal(localStorage.getItem(CHOSEN) ?? "");

export function hasChosenSession(): boolean {
  return localStorage.getItem(CHOSEN) !== null;
}

export function chooseSession(id: string): void {
  localStorage.setItem(CHOSEN, id);
  sessionId.value = id;
}

export function openChat(id: string): void {
  chooseSession(id);
  screen.value = "chat";
}

export function openSettings(section = ""): void {
  settingsSection.value = section;
  screen.value = "settings";
}
