// What is allowed where. Every change holds at once, also for a run that is going on.

import { useState } from "preact/hooks";
import type { Grant, GrantEntry, Grants } from "../../protocol.generated";
import { host, useHostQuery } from "../host";
import { t } from "../i18n";
import { activeOrigin } from "../state/tabs";
import { showFailure } from "../toast";
import { Button, IconButton } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { SelectField, Switch, TextField } from "../ui/Field";
import { Fold } from "../ui/Fold";
import { Group, Row, Rows } from "../ui/Rows";
import { sessionId } from "../view";
import { PrivateRegions } from "./PrivateRegions";

const RULES = ["read", "act", "script", "deny"];

export function Sites() {
  const [list, setList] = useHostQuery("grants.list", {});
  const [adding, setAdding] = useState(false);
  if (!list) return null;
  const revoke = ({ id }: GrantEntry) => host.call("grants.revoke", { id }).then(setList, showFailure);
  const files = list.grants.find(({ grant }) => grant.kind === "files");
  const rows = (wanted: (grant: Grant) => boolean) =>
    list.grants
      .filter(({ grant }) => grant.kind !== "files" && wanted(grant))
      .map((entry) => (
        <Row key={entry.id} title={entry.grant.subject} detail={describe(entry.grant)}>
          <IconButton
            small
            icon="trash"
            label={t("revokeNamed", entry.grant.subject, describe(entry.grant))}
            onClick={() => revoke(entry)}
          />
        </Row>
      ));
  const own = rows(({ session }) => session === sessionId.value);
  const others = rows(({ session }) => session !== "" && session !== sessionId.value);
  return (
    <>
      <Group title={t("lastingRules")} hint={t("sitesHint")}>
        <Rows>{rows(({ session }) => !session)}</Rows>
        <Button icon="plus" onClick={() => setAdding(true)}>
          {t("addRule")}
        </Button>
      </Group>
      {own.length > 0 && (
        <Group title={t("inThisChat")}>
          <Rows>{own}</Rows>
        </Group>
      )}
      <PrivateRegions />
      <Rows>
        <Row title={t("localFiles")} detail={t("localFilesHint")}>
          <Switch
            label={t("localFiles")}
            on={Boolean(files)}
            onChange={() =>
              files ? revoke(files) : host.call("grants.add", { kind: "files" }).then(setList, showFailure)
            }
          />
        </Row>
      </Rows>
      {others.length > 0 && (
        <Fold class="advanced" label={t("inOtherChats", others.length)}>
          <Rows>{others}</Rows>
        </Fold>
      )}
      {adding && <NewRule onAdded={setList} onClose={() => setAdding(false)} />}
    </>
  );
}

function describe({ kind, detail }: Grant): string {
  if (kind === "site" || kind === "deny") return t(`rule_${kind === "site" ? detail : kind}`);
  return t(kind === "carry" && !detail ? "grant_carryAny" : `grant_${kind}`, detail);
}

function NewRule({ onAdded, onClose }: { onAdded(list: Grants): void; onClose(): void }) {
  const [subject, setSubject] = useState(activeOrigin());
  const [rule, setRule] = useState("read");
  const add = () =>
    host
      .call("grants.add", rule === "deny" ? { kind: "deny", subject } : { kind: "site", subject, detail: rule })
      .then(onAdded);
  return (
    <FormDialog title={t("addRule")} action={t("add")} onSubmit={add} onClose={onClose}>
      <TextField label={t("site")} required placeholder="https://example.com" value={subject} onChange={setSubject} />
      <SelectField
        label={t("rule")}
        hint={t(`ruleHint_${rule}`)}
        value={rule}
        options={RULES.map((each) => [each, t(`rule_${each}`)])}
        onChange={setRule}
      />
    </FormDialog>
  );
}
