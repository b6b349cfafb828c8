import type { Profile, ProfileChangeInput } from "../../protocol.generated";

export function isSkillVisible({ visible, deny }: Profile, name: string): boolean {
  return !deny.includes(name) && (visible.includes("*") || visible.includes(name));
}

/** An explicit list stays one, and under `*` a skill is turned off by denying it. */
export function withSkill({ visible, deny }: Profile, name: string, on: boolean): ProfileChangeInput {
  const others = (names: string[]) => names.filter((each) => each !== name);
  if (visible.includes("*")) return { deny: on ? others(deny) : [...others(deny), name] };
  return on ? { visible: [...others(visible), name], deny: others(deny) } : { visible: others(visible) };
}
