// The browser families tell of a navigation in different ways. A reader for each gives the host the same story.
import type { Navigation } from "../../protocol.generated";

export type Phase = Navigation["phase"];

export interface Details {
  tabId: number;
  frameId: number;
  url: string;
  documentLifecycle?: string;
  error?: string;
  processId?: number;
  transitionType?: string;
}

/** Takes one tab's events, and passes on what they mean. */
export type Hear = (phase: Phase, details: Details) => void;
