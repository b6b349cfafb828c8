// Brief messages: one to see, and one for screen readers alone.
import { signal } from "@preact/signals";
import { Failure } from "../rpc";

export const toast = signal<{ text: string; failed: boolean } | undefined>();
export const announcement = signal("");

export function showToast(text: string): void {
  toast.value = { text, failed: false };
  announce(text);
}

export function showFailure(error: unknown): void {
  // The panel itself withdrew a cancelled request, and a lost host has a screen of its own.
  if (error instanceof Failure && (error.code === "cancelled" || error.code === "disconnected")) return;
  toast.value = { text: messageOf(error), failed: true };
  announce(messageOf(error));
}

export function announce(text: string): void {
  // A live region is silent unless its text changes.
  announcement.value = announcement.peek() === text ? `${text} ` : text;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
