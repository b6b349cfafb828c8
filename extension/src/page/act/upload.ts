// Hands files to an input, to the input that a button opens, or to a drop zone.
import type { Files } from "../../protocol.generated";
import { quote } from "../dom/names";
import { type Attempt, current } from "./attempt";
import { controlAt, isFileInput, within } from "./controls";
import { sendDrag } from "./drag";
import { fire } from "./fill";
import { mouse } from "./mouse";
import { elementAt } from "./reach";
import { refusal } from "./refusal";
import { effects, watchEffects } from "./settle";
import { nextFrame, pause } from "./time";
import { holding } from "./transfer";

const CHOOSER_MS = 150;

export async function upload({ files }: Files): Promise<void> {
  const attempt = current();
  const data = holding(files.map(fileOf));
  const input = inputOf(attempt.target) ?? (await inputOpenedBy(attempt));
  if (input) return give(input, data);
  if (!(await drop(attempt, data))) {
    throw refusal(
      "bad_target",
      "It was clicked, but it opens no file chooser and takes no dropped files. Use the file input, or its button.",
    );
  }
}

function fileOf({ name, type, base64 }: Files["files"][number]): File {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new File([bytes], name, { type });
}

function inputOf(target: Element): HTMLInputElement | undefined {
  const control = controlAt(target);
  if (isFileInput(control)) return control;
  const inside = within(target).filter(isFileInput);
  return inside.length === 1 ? inside[0] : undefined;
}

async function inputOpenedBy(attempt: Attempt): Promise<HTMLInputElement | undefined> {
  const { point } = attempt;
  if (!point) return undefined;
  const opened = new Promise<HTMLInputElement>((resolve) => (attempt.onChooser = resolve));
  const button = { point, button: "left", count: 1 } as const;
  await mouse([
    { kind: "move", point, button: "none", count: 0 },
    { kind: "down", ...button },
    { kind: "up", ...button },
  ]);
  const input = await Promise.race([opened, pause(CHOOSER_MS)]);
  attempt.onChooser = undefined;
  return input ?? undefined;
}

function give(input: HTMLInputElement, data: DataTransfer): void {
  if (input.matches(":disabled")) throw refusal("disabled", "The file input is disabled.");
  if (data.files.length > 1 && !input.multiple) throw refusal("bad_value", "This input takes one file at a time.");
  const kinds = input.accept
    .toLowerCase()
    .split(",")
    .map((kind) => kind.trim())
    .filter(Boolean);
  const fits =
    ({ name, type }: File) =>
    (kind: string) =>
      kind.startsWith(".")
        ? name.toLowerCase().endsWith(kind)
        : kind === "*/*" || kind === "*" || kind === type || kind === type.replace(/\/.*/, "/*");
  if (kinds.length && ![...data.files].every((file) => kinds.some(fits(file)))) {
    throw refusal("bad_value", "This input takes only these kinds of file.", quote(input.accept.slice(0, 200)));
  }
  input.files = data.files;
  fire(input, "input");
  fire(input, "change");
}

/** A page may cancel every drop just to keep the browser from opening the file, so it must also show an effect. */
async function drop(attempt: Attempt, data: DataTransfer): Promise<boolean> {
  const { point, target } = attempt;
  if (!point) return false;
  const zone = elementAt(point) ?? target;
  sendDrag(zone, "dragenter", point, data);
  const accepted = !sendDrag(zone, "dragover", point, data);
  await nextFrame();
  watchEffects(target);
  sendDrag(elementAt(point) ?? zone, accepted ? "drop" : "dragleave", point, data);
  attempt.readBack = () => ({ verdict: effects.changed ? "held" : "refused", value: null });
  return accepted;
}
