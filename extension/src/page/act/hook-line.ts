// What the hooks in the page's own world and the engine say to each other. Events between the two are synchronous.
// The page can hear and forge them, so they carry nothing that it could not do or know by itself.

export const ASKED = "tabhand-asked";
export const ANSWERED = "tabhand-answered";
export const FRAME_DUE = "tabhand-frame-due";

export interface Asked {
  kind: "alert" | "confirm" | "prompt" | "popup" | "chooser";
  text: string;
}

export interface Answered {
  accept: boolean;
  text: string | null;
}

// Firefox lets only plain values pass between worlds.
export function say(type: string, message: Asked | Answered): void {
  dispatchEvent(new CustomEvent(type, { detail: JSON.stringify(message) }));
}
