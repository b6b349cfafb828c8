import { useState } from "preact/hooks";
import type { SkillEntry, SkillList } from "../../protocol.generated";
import { chooseFiles } from "../files";
import { host, useHostQuery } from "../host";
import { t } from "../i18n";
import { changeProfile, profile } from "../state/shared";
import { isSkillVisible, withSkill } from "../state/skills";
import { showFailure } from "../toast";
import { Button } from "../ui/Button";
import { Switch } from "../ui/Field";
import { RemoveButton } from "../ui/RemoveButton";
import { Group, Row, Rows } from "../ui/Rows";
import { SkillImport } from "./SkillImport";

export function Skills() {
  const [list, setList] = useHostQuery("skills.list", {});
  const [files, setFiles] = useState<File[]>([]);
  const rows = (builtIn: boolean) =>
    list?.skills
      .filter(({ built_in }) => built_in === builtIn)
      .map((skill) => <Skill key={skill.name} skill={skill} onChanged={setList} />);
  return (
    <>
      <Group title={t("yourSkills")} hint={t("skillsHint")}>
        <Rows>{rows(false)}</Rows>
        <div class="actions">
          <Button icon="plus" onClick={() => chooseFiles({ accept: ".zip,.md" }).then(setFiles)}>
            {t("importFile")}
          </Button>
          <Button icon="plus" onClick={() => chooseFiles({ webkitdirectory: true }).then(setFiles)}>
            {t("importFolder")}
          </Button>
        </div>
      </Group>
      <Group title={t("builtIn")}>
        <Rows>{rows(true)}</Rows>
      </Group>
      {files.length > 0 && <SkillImport files={files} onInstalled={setList} onClose={() => setFiles([])} />}
    </>
  );
}

function Skill({ skill, onChanged }: { skill: SkillEntry; onChanged(list: SkillList): void }) {
  const { name, description, built_in, overrides, fault } = skill;
  const now = profile.value;
  return (
    <Row
      icon={fault ? "alert" : undefined}
      title={name}
      detail={fault || (overrides ? `${t("overrides")} ${description}` : description)}
    >
      {!built_in && (
        <RemoveButton
          name={name}
          warning={t("removeSkillText")}
          onRemove={() => host.call("skills.remove", { name }).then(onChanged)}
        />
      )}
      {now && !fault && (
        <Switch
          label={name}
          on={isSkillVisible(now, name)}
          onChange={(on) => changeProfile(withSkill(now, name, on)).catch(showFailure)}
        />
      )}
    </Row>
  );
}
