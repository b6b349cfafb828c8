import type { RunInfo } from "./protocol.generated";

const ACTIVE: RunInfo["status"][] = ["working", "waiting", "compacting", "cancelling"];

export function isActive(run: RunInfo | undefined): boolean {
  return run !== undefined && ACTIVE.includes(run.status);
}
