import type { PageHandlers } from "../visit";

export const actHandlers = {} satisfies PageHandlers;
