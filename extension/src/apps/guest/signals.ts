// What the prelude inside a page and the document around it say to each other.

/** The first message from a page's document. It carries the port for the rest. */
export const PRELUDE = "tabhand-prelude";

/** Any message on the port is answered with a pulse. */
export type Pulse = { clicks: number; sinceClick: number };
export const LEFT = "left";
