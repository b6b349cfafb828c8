// The messages on the port between the service worker and one document.
import type { PageCall } from "../protocol.generated";

export const PAGE_PORT = "page";

export interface Identity {
  id: string;
  origin: string;
  url: string;
}

export type Question = { call: PageCall } | { question: string; about?: unknown };
export type ToPage = (Question & { id: number }) | { abandon: number } | { release: string; ended: boolean };
export type FromPage = { id: number; result?: unknown; failure?: { code: string; message: string } };

/** A sensitive field's new value, and the start of it that was told before. */
export type Typed = { typed: string; replaces: string };
