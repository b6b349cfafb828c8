// `/name` in the composer, which opens the workflow's form.
import { signal } from "@preact/signals";
import type { WorkflowView } from "../../protocol.generated";
import type { Entry } from "../composer/slash";
import { host } from "../host";
import type { Chat } from "../state/chat";
import { lazy } from "../ui/lazy";

const RunForm = lazy(() => import("./RunForm"));
const ASSIGNMENT = /([\p{L}\p{N}_]+)=(?:"([^"]*)"|'([^']*)'|(\S*))/gu;

const called = signal<{ workflow: WorkflowView; values: Record<string, string> }>();

export async function workflowEntries(): Promise<Entry[]> {
  const { workflows } = await host.call("workflows.list", {});
  return workflows.map((workflow) => ({
    name: workflow.name,
    description: workflow.fault || workflow.description,
    icon: "play",
    run: () => callWorkflow(workflow),
  }));
}

function callWorkflow(workflow: WorkflowView, values: Record<string, string> = {}): void {
  called.value = { workflow, values };
}

/** Whether the message is `/name key=value …` and nothing else. If so, it is not for the model. */
export async function callsWorkflow(text: string): Promise<boolean> {
  const [, name, rest = ""] = /^\/(\S+)(.*)$/s.exec(text.trim()) ?? [];
  if (!name || rest.replace(ASSIGNMENT, "").trim()) return false;
  const workflow = (await host.call("workflows.list", {})).workflows.find((each) => each.name === name);
  const values = [...rest.matchAll(ASSIGNMENT)].map(([, key, ...forms]) => [key, forms.join("")]);
  if (workflow) callWorkflow(workflow, Object.fromEntries(values));
  return workflow !== undefined;
}

export function CalledWorkflow({ chat }: { chat: Chat }) {
  const close = (): void => {
    called.value = undefined;
  };
  return called.value ? <RunForm chat={chat} {...called.value} onClose={close} /> : null;
}
