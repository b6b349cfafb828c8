import type { PageHandlers } from "../visit";

export const outlineHandlers = {} satisfies PageHandlers;
