"""All that a workflow can be seen to need, to be approved once. Each step is still checked as it happens."""

from collections.abc import Iterator
from datetime import date

from tabhand_core.browser.actions.stakes import stake_of
from tabhand_core.browser.navigation import full_url
from tabhand_core.failure import Failure
from tabhand_core.permissions.cards import card_for
from tabhand_core.permissions.origins import FILES, origin_of
from tabhand_core.permissions.policy import Lack, command_for
from tabhand_core.permissions.standing import Standing
from tabhand_core.protocol.approvals import CardLine
from tabhand_core.protocol.sites import Grant
from tabhand_core.protocol.workflows import Permit
from tabhand_core.tools.tool import AskUser
from tabhand_core.workflows.definition import LOOKING, MOVING, Step, Workflow
from tabhand_core.workflows.placeholders import Values, fill, fill_url

_READING = (*LOOKING, *MOVING, "extract")
_SITE_TEXTS = {
    "read": "Open and read pages",
    "act": "Click, type and send forms",
    "script": "Run the workflow's scripts, which can do anything",
}


def sites_of(workflow: Workflow, values: Values, today: date) -> list[str]:
    """The origin that the tab must show for each step of the course."""
    sites, site = [], ""
    for step in workflow.course:
        site = origin_of(fill_url(step.site, values, today)) or site
        if step.action in ("go", "open"):
            site = origin_of(full_url(fill_url(step.values[0], values, today), site)) or ""
        sites.append(site)
        site = origin_of(fill_url(step.expect.url, values, today)) or site
    return sites


def lacking(workflow: Workflow, values: Values, today: date, standing: Standing) -> list[Permit]:
    permits = dict.fromkeys(_permits(workflow, values, today))
    acted_on = {permit.grant.subject for permit in permits if permit.grant.detail in ("act", "script")}
    return [
        permit
        for permit in permits
        if permit.grant.subject not in ("", FILES)
        and not (permit.grant.detail == "read" and permit.grant.subject in acted_on)
        and not _holds(standing, permit.grant)
    ]


async def approve(permits: list[Permit], title: str, once: str, ask: AskUser) -> bool:
    """Gives whether they are to last, or raises `not_allowed`."""
    card = card_for([Lack(CardLine(text=permit.text), (permit.grant,)) for permit in permits])
    choices = [
        choice.model_copy(update={"label": once}) if choice.answer == "once" else choice
        for choice in card.choices
        if choice.answer in ("once", "always", "no")
    ]
    answer = await ask(card.model_copy(update={"title": title, "topic": "workflow", "choices": choices}))
    if answer not in ("once", "always"):
        commands = " and ".join(f"`{command_for(permit.grant)}`" for permit in permits)
        why = "You did not allow it." if answer else "It needs approval, and neither a terminal nor the panel is open."
        raise Failure("not_allowed", f"{why} To allow it for good: {commands}.")
    return answer == "always"


def _permits(workflow: Workflow, values: Values, today: date) -> Iterator[Permit]:
    origins, holds_secret = dict[str, None](), False
    for step, site in zip(workflow.course, sites_of(workflow, values, today), strict=True):
        frames = [frame.origin for frame in step.target.frames] if step.target else []
        *around, origin = [site, *frames]
        around.append(origin_of(fill_url(step.expect.url, values, today)) or site)
        origins |= dict.fromkeys(filter(None, [*around, origin]))
        yield from (_site(outer, "read") for outer in around)
        yield _site(origin, _level(step))
        if step.action == "click" and step.target:
            name = fill(step.target.name, values, today)
            if name and (stake_of(name) or (holds_secret and step.target.role == "button")):
                yield Permit(
                    grant=Grant(kind="control", subject=origin, detail=name), text=f"Press “{name}” · {origin}"
                )
            holds_secret &= step.target.role != "button"
        holds_secret |= any("{{secret:" in fill(value, values, today) for value in step.values)
    if any(step.action in ("read", "upload", "evaluate") for step in workflow.steps):
        for source, destination in ((a, b) for a in origins for b in origins if a != b):
            grant = Grant(kind="carry", subject=destination, detail=source)
            yield Permit(grant=grant, text=f"Send what it reads on {source} to {destination}")


def _level(step: Step) -> str:
    pages = step.action == "extract" and step.to
    return "script" if step.action == "evaluate" else "read" if step.action in _READING and not pages else "act"


def _site(origin: str, level: str) -> Permit:
    return Permit(grant=Grant(kind="site", subject=origin, detail=level), text=f"{_SITE_TEXTS[level]} · {origin}")


def _holds(standing: Standing, grant: Grant) -> bool:
    if grant.kind == "control":
        return standing.confirms(grant.subject, grant.detail)
    if grant.kind == "carry":
        return standing.carries(grant.detail, grant.subject)
    return standing.allows(
        grant.subject, "act" if grant.detail == "act" else "read" if grant.detail == "read" else "script"
    )
