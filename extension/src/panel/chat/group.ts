// Turns records into what the transcript shows: runs, each a series of messages, folds of work, and answers.
import type { CompactionRecord, ResultRecord, ToolCall, TurnRecord, UserRecord } from "../../protocol.generated";
import type { ChatRecord } from "../state/record-log";

export interface StepItem {
  kind: "step";
  key: string;
  turn: string;
  call: ToolCall;
  result?: ResultRecord;
}

export type WorkItem =
  | StepItem
  | { kind: "thinking" | "remark"; key: string; record: TurnRecord }
  | { kind: "compaction"; key: string; record: CompactionRecord };

export type Part =
  | { kind: "message"; key: string; record: UserRecord }
  | { kind: "work"; key: string; items: WorkItem[] }
  | { kind: "answer"; key: string; record: TurnRecord };

export interface RunGroup {
  id: string;
  parts: Part[];
}

export function groupByRun(records: ChatRecord[]): RunGroup[] {
  const groups = new Map<string, RunGroup>();
  const steps = new Map<string, StepItem>();
  for (const record of records) {
    const group = groups.get(record.run) ?? { id: record.run, parts: [] };
    groups.set(record.run, group);
    const key = String(record.seq);
    if (record.kind === "user") group.parts.push({ kind: "message", key, record });
    else if (record.kind === "compaction") workOf(group).push({ kind: "compaction", key, record });
    else if (record.kind === "turn") addTurn(group, record, steps);
    else if (record.kind === "result") addResult(record, steps);
  }
  return [...groups.values()];
}

/** Call ids repeat across turns, so a step is named by both. */
function stepKey(turn: string, call: string): string {
  return JSON.stringify([turn, call]);
}

function addTurn(group: RunGroup, record: TurnRecord, steps: Map<string, StepItem>): void {
  const { turn, thinking, html, calls } = record;
  if (thinking) workOf(group).push({ kind: "thinking", key: `thinking ${turn}`, record });
  if (html && !calls.length) group.parts.push({ kind: "answer", key: turn, record });
  else if (html) workOf(group).push({ kind: "remark", key: turn, record });
  for (const call of calls) {
    const step: StepItem = { kind: "step", key: stepKey(turn, call.id), turn, call };
    steps.set(step.key, step);
    workOf(group).push(step);
  }
}

/** A result whose turn is on an older page waits for that page. */
function addResult(result: ResultRecord, steps: Map<string, StepItem>): void {
  const step = steps.get(stepKey(result.turn, result.call));
  if (step) step.result = result;
}

function workOf({ parts }: RunGroup): WorkItem[] {
  const last = parts.at(-1);
  if (last?.kind === "work") return last.items;
  const items: WorkItem[] = [];
  parts.push({ kind: "work", key: `work after ${last?.key}`, items });
  return items;
}
