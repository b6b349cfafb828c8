// The user's own selectors for what a site must never show to a model.
import { useState } from "preact/hooks";
import { isSelector } from "../../page/dom/sensitive";
import type { PrivateSelectorList, PrivateSelectors } from "../../protocol.generated";
import { host, useHostQuery } from "../host";
import { t } from "../i18n";
import { activeOrigin } from "../state/tabs";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { TextField } from "../ui/Field";
import { RemoveButton } from "../ui/RemoveButton";
import { Group, Row, Rows } from "../ui/Rows";

export function PrivateRegions() {
  const [list, setList] = useHostQuery("private.list", {});
  const [adding, setAdding] = useState(false);
  const without = ({ site, selectors }: PrivateSelectors, selector: string) =>
    host.call("private.set", { site, selectors: selectors.filter((each) => each !== selector) }).then(setList);
  return (
    <Group title={t("privateRegions")} hint={t("privateHint")}>
      <Rows>
        {list?.sites.flatMap((entry) =>
          entry.selectors.map((selector) => (
            <Row key={`${entry.site} ${selector}`} title={selector} detail={entry.site}>
              <RemoveButton
                name={selector}
                warning={t("removePrivateText")}
                onRemove={() => without(entry, selector)}
              />
            </Row>
          )),
        )}
      </Rows>
      <Button icon="plus" onClick={() => setAdding(true)}>
        {t("addPrivate")}
      </Button>
      {adding && <NewRegion onAdded={setList} onClose={() => setAdding(false)} />}
    </Group>
  );
}

function NewRegion({ onAdded, onClose }: { onAdded(list: PrivateSelectorList): void; onClose(): void }) {
  const [site, setSite] = useState(activeOrigin());
  const [selector, setSelector] = useState("");
  const add = async (): Promise<void> => {
    if (!isSelector(selector)) throw new Error(t("badSelector"));
    onAdded(await host.call("private.add", { site, selectors: [selector.trim()] }));
  };
  return (
    <FormDialog title={t("addPrivate")} action={t("add")} onSubmit={add} onClose={onClose}>
      <TextField label={t("site")} required placeholder="https://example.com" value={site} onChange={setSite} />
      <TextField label={t("selector")} required placeholder=".account-number" value={selector} onChange={setSelector} />
    </FormDialog>
  );
}
