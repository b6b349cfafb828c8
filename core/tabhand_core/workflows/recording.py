"""What a run did to its pages, as steps with the very values that it used. Failed attempts and looks are left out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from tabhand_core.browser.actions.steps import Batch, pause_in
from tabhand_core.browser.credentials import WITHHELD, without_credentials
from tabhand_core.browser.navigation import full_url
from tabhand_core.failure import Failure
from tabhand_core.permissions.origins import origin_of
from tabhand_core.protocol.records import Record, ResultRecord, TurnRecord, UserRecord
from tabhand_core.workflows.definition import Expect, Frame, Step, Target
from tabhand_core.workflows.outlines import Words, fenced, field_names, named, words_in
from tabhand_core.workflows.placeholders import literal

FIELD_ACTIONS = ("fill", "select", "set_checked")
_LOOKS = ("app_snapshot", "app_capture", "app_read_logs", "app_extract", "app_tabs", "workspace_read_file")
_UNREMARKABLE = ("workspace_list_files", "workspace_search_files", "ask_user")


@dataclass(eq=False)
class Done:
    step: Step
    site: str = ""
    seen: list[str] = field(default_factory=list)  # the outlines that were shown between the last step and this one
    news: list[Words] = field(default_factory=list)  # what the pages said after it, and had not said before


@dataclass
class Recording:
    url: str = ""  # where the run was when it began
    here: str = ""
    withheld: bool = False  # something went into a sensitive field
    done: list[Done] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _outlines: list[str] = field(default_factory=list)
    _labels: set[str] = field(default_factory=set)
    _told: int = 0  # how many of them belong to a step
    _said: set[str] = field(default_factory=set)  # by the pages, before the last step
    _tabs: list[str] = field(default_factory=lambda: [""])  # the first one's name is not told
    _tab: int = 0
    _tab_of_ref: dict[str, int] = field(default_factory=dict)

    def add(self, records: Iterable[Record]) -> None:
        calls = {}
        for record in records:
            if isinstance(record, UserRecord):
                for page in record.enclosures:
                    if page.kind == "page" and not page.error:
                        self._saw(fenced(page.text))
                        self.url = self.here = self.url or page.url
            elif isinstance(record, TurnRecord):
                calls = {call.id: call.arguments for call in record.calls}
            elif isinstance(record, ResultRecord) and record.call in calls:
                self._result(record, calls[record.call])

    def _result(self, result: ResultRecord, arguments: dict[str, Any]) -> None:
        if result.error == "outcome_unknown":
            self.notes.append(f"One {result.tool} call had an unknown outcome, and is left out.")
        count = len(self.done)
        if result.tool == "app_interact" and result.detail.get("steps"):
            self._interaction(result, arguments)
        elif result.error:
            return
        elif result.tool == "app_tabs" and arguments["action"] not in ("list", "resize"):
            self._navigation(result, arguments)
        elif result.tool == "app_extract" and arguments.get("to"):
            self._extraction(arguments)
        elif result.tool == "app_evaluate":
            if re.search(r"""["'`]e\d+["'`]""", arguments["code"]):
                raise Failure("not_replayable", "The run used a script that names elements by ref, which cannot last.")
            self._did(Step(action="evaluate", value=arguments["code"]))
            self.notes.append("It holds a script that the assistant ran. Remove that step if the script only looked.")
        elif result.tool not in (*_LOOKS, *_UNREMARKABLE):
            self.notes.append(f"The tool {result.tool} is left out: a workflow holds only steps in pages.")
        if result.tool in ("app_interact", "app_tabs", "app_snapshot") and arguments.get("action") != "list":
            self._page_shown(result, after_step=len(self.done) > count or result.tool == "app_snapshot")
        self._tabs += re.findall(r"^A new tab opened: (t\d+)", result.text, re.M)

    def _page_shown(self, result: ResultRecord, *, after_step: bool) -> None:
        outline = fenced(result.text)
        if self.done and after_step and not result.error:
            last, changes = self.done[-1], str(result.detail.get("changes", outline))
            fresh = [words for words in words_in(outline) if words.text not in self._said and words.text in changes]
            if last.step.expect.dialog:
                message = re.search(r"answer it with the dialog action\.\n<data\d+>\n(.*)", result.text)
                last.news = [Words("status", message[1])] if message else last.news
            else:
                last.news += fresh
        self.here = str(result.detail.get("url") or self.here)
        self.url = self.url or (self.here if not self.done else "")
        self._saw(outline)

    def _saw(self, outline: str) -> None:
        self._outlines.append(outline)
        self._labels.update(field_names(outline))
        self._tab_of_ref |= dict.fromkeys(re.findall(r"\[(e\d+)\]", outline), self._tab)

    def _did(self, step: Step, site: str = "") -> None:
        seen, self._told = self._outlines[self._told :], len(self._outlines)
        # An alert or a status that comes again is news again.
        self._said |= {w.text for outline in seen for w in words_in(outline) if w.kind not in ("status", "alert")}
        self.done.append(Done(step, site, seen))

    def _interaction(self, result: ResultRecord, arguments: dict[str, Any]) -> None:
        batch = Batch.model_validate(arguments)
        told: Any = result.detail["steps"]
        ref = next((step.place.ref for step in batch.steps if step.place.ref), "")
        tab = self._number(str(batch.tab)) if batch.tab else self._tab_of_ref.get(ref, self._tab)
        for given, step in zip(batch.steps, told, strict=False):
            if step["error"] or (step["action"] in ("wait", "scroll") and not step["value"]):
                continue
            self._switch(tab)
            aimed = bool(given.place or step["action"] == "fill") and step["action"] not in ("wait", "dialog")
            target, to = self._target(step["target"]) if aimed else None, self._target(step["to"])
            lost = step["action"] == "drag" and not _can_be_found(to, given.destination.point)
            if lost or (aimed and not _can_be_found(target, given.place.point)):
                raise Failure("not_replayable", f"One step ({step['sentence']}) is on a spot that has no role or name.")
            effects = step["effects"]
            acts = step["action"] in ("click", "double_click", "press", "drag")
            expect = Expect(url=effects["url"] or "", dialog=effects["dialog"], changed=acts and effects["changed"])
            value = self._value(step, target)
            done = Step(action=step["action"], target=target, value=value, to=to, expect=expect)
            self._did(done, step["origin"] if target and not target.frames else "")
            self.here = effects["url"] or self.here

    def _target(self, told: dict[str, Any] | None) -> Target | None:
        if not told:
            return None
        frames = [Frame(origin=frame["origin"], name=frame["name"]) for frame in told["frames"]]
        name, context, group = (literal(told[key]) for key in ("name", "context", "group"))
        # A line of a form holds only labels, which say nothing of a record and change with the layout.
        rest = context
        for label in sorted({name, group, *self._labels}, key=len, reverse=True) if name and name in context else ():
            rest = rest.replace(label, "")
        return Target(role=told["role"], name=name, context=context if slug(rest) else "", group=group, frames=frames)

    def _value(self, step: dict[str, Any], target: Target | None) -> str | list[str] | None:
        if step["value"] is None:
            self.withheld = True
            secret = slug(target.name if target else "") or "password"
            self.notes.append(
                f"What went into a sensitive field is not saved. Store it with "
                f"`tabhand secret set {secret} --site {step['origin']}`."
            )
            return f"{{{{secret:{secret}}}}}"
        if isinstance(step["value"], list):
            return [literal(value) for value in step["value"]]
        wanted = step["action"] in ("fill", "select") or (step["value"] and not step["action"].endswith("click"))
        return literal(step["value"]) if wanted and step["action"] not in ("hover", "drag") else None

    def _navigation(self, result: ResultRecord, arguments: dict[str, Any]) -> None:
        action, landed = arguments["action"], str(result.detail.get("url") or "")
        name = arguments.get("tab")
        if action == "switch" and name not in self._tabs and landed and origin_of(landed) != origin_of(self.url):
            action, arguments = "open", {"url": landed}  # one of the user's own tabs
            self._tabs.append(str(name))
            self._tab = len(self._tabs) - 1
        elif action == "open":
            self._tabs.append("".join(re.findall(r"^Opened (t\d+)\.", result.text, re.M)))
            self._tab = len(self._tabs) - 1
        elif name:
            self._switch(self._number(name))
        if action in ("go", "open"):
            url = full_url(arguments["url"], self.here)
            moved = landed and address(landed) != address(url)
            expect = Expect(url=address(landed) if moved else "")
            self._did(Step(action=action, value=self.shareable(url), expect=expect))
        elif action != "switch":
            self._did(Step(action=action, expect=Expect(url=address(landed))))
            self._tab = -1 if action == "close" else self._tab

    def _extraction(self, arguments: dict[str, Any]) -> None:
        def target(key: str) -> Target | None:
            ref = str(arguments.get(key) or "").strip("[] ")
            found = next(filter(None, (named(outline, ref) for outline in reversed(self._outlines))), None)
            if ref and not (found and any(found)):
                raise Failure("not_replayable", "A table was taken from a part of the page that has no role or name.")
            return Target(role=found[0], name=literal(found[1])) if ref and found else None

        if arguments.get("limit"):
            self.notes.append("The run took only a table's first rows. The workflow takes them all.")
        if arguments.get("selector"):
            self.notes.append("A table was chosen by a selector. The step takes the page's main table: check it.")
        self._did(Step(action="extract", target=target("ref"), value=literal(arguments["to"]), to=target("next")))

    def _number(self, name: str) -> int:
        return self._tabs.index(name) if name in self._tabs else 0

    def _switch(self, tab: int) -> None:
        if tab != self._tab:
            self._tab = tab
            self._did(Step(action="switch", value=str(tab + 1)))

    def shareable(self, url: str) -> str:
        if (plain := without_credentials(url)) != url:
            self.notes.append(f"An address held what looks like a credential. It is written as {WITHHELD}: edit it.")
        return literal(plain)

    def steps(self) -> list[Done]:
        """Without what was done over, and without what led nowhere."""
        kept: list[Done] = []
        for done in self.done:
            fields = len(kept)
            while fields and kept[fields - 1].step.action in FIELD_ACTIONS:
                fields -= 1
            if fields and fields < len(kept) and _was_turned_down(kept[fields - 1], done):
                del kept[fields - 1]
            kept.append(done)
        kept = [done for at, done in enumerate(kept) if not _is_overwritten(done, kept[at + 1 : at + 50])]
        kept = [done for at, done in enumerate(kept) if not _is_idle_pause(done, kept[at + 1 : at + 2])]
        while kept and kept[-1].step.action in ("scroll", "hover", "switch"):
            kept.pop()
        return kept


def address(url: str) -> str:
    return re.sub(r"[?#].*", "", url)


def slug(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", text.lower())[:5])[:40]


def _can_be_found(target: Target | None, point: object) -> bool:
    return bool(
        target and (target.name or target.role) and not (point and target.role in ("canvas", "image", "slider"))
    )


def _was_turned_down(first: Done, again: Done) -> bool:
    same = (first.step.action, first.step.target, first.step.value) == (
        again.step.action,
        again.step.target,
        again.step.value,
    )
    alerts = {words for words in first.news if words.kind == "alert"}
    if not same or first.step.action not in ("click", "press"):
        return False
    # An alert can also say that it went well, but then it says so the second time too.
    refused = bool(alerts) and not any(words.kind == "alert" for words in again.news)
    return refused or (not first.step.expect.url and bool(again.step.expect.url) and not first.news)


def _is_overwritten(done: Done, later: list[Done]) -> bool:
    if done.step.action != "fill":
        return False
    for other in later:
        if other.step.action not in FIELD_ACTIONS:
            break
        if (other.step.action, other.step.target) == ("fill", done.step.target):
            other.seen[:0] = done.seen
            return True
    return False


def _is_idle_pause(done: Done, following: list[Done]) -> bool:
    """A replay waits for the next step's target anyway."""
    if (
        done.step.action != "wait"
        or pause_in(done.step.values[0]) is None
        or not (following and following[0].step.target)
    ):
        return False
    following[0].seen[:0] = done.seen
    return True
