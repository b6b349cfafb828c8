// What the host keeps for all sessions, mirrored here so that the composer and the settings show the same.
import { signal } from "@preact/signals";
import type { ModelConnections, Profile, ProfileChangeInput, Waiting } from "../../protocol.generated";
import { host, onConnected } from "../host";
import { showFailure } from "../toast";

export const models = signal<ModelConnections>();
export const profile = signal<Profile>();
export const waiting = signal<Waiting[]>([]);

export const EFFORTS: Profile["effort"][] = ["default", "off", "low", "medium", "high"];

export function setModels(now: ModelConnections): void {
  models.value = now;
}

function setProfile(now: Profile): void {
  profile.value = now;
}

function setWaiting(now: { waiting: Waiting[] }): void {
  waiting.value = now.waiting;
}

export function chooseModel(name: string): void {
  host.call("models.use", { name }).then(setModels, showFailure);
}

export async function changeProfile(change: ProfileChangeInput): Promise<void> {
  setProfile(await host.call("profile.change", change));
}

export function chooseEffort(effort: Profile["effort"]): void {
  changeProfile({ effort }).catch(showFailure);
}

export async function reply({ id }: Waiting, answer: string): Promise<void> {
  await host.call("waiting.reply", { id, answer });
}

onConnected(() => host.call("models.list", {}).then(setModels));
onConnected(() => host.call("profile.get", {}).then(setProfile));
onConnected(() => host.call("waiting.list", {}).then(setWaiting));
host.listen("models.changed", setModels);
host.listen("profile.changed", setProfile);
host.listen("waiting.changed", setWaiting);
