// What this panel is looking at. Everything else belongs to the host.
import { signal } from "@preact/signals";

export const screen = signal<"chat" | "history" | "settings">("chat");
export const settingsSection = signal("");

/** Empty until the host has answered. A new chat has an id too. To change it, call `openChat`. */
export const sessionId = signal("");

export function showChat(): void {
  screen.value = "chat";
}

export function openSettings(section = ""): void {
  settingsSection.value = section;
  screen.value = "settings";
}
