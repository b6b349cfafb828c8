"""What a step needs to be allowed, and how it is put to people. Data in, data out."""

from tabhand_core.browser.actions.keys import parse_chord, printed
from tabhand_core.browser.actions.stakes import agrees, stake_of
from tabhand_core.browser.actions.steps import Step
from tabhand_core.browser.document import Document
from tabhand_core.permissions.needs import Confirm, Need, Send, UseSite
from tabhand_core.permissions.secret_values import PLACEHOLDER
from tabhand_core.protocol.actions import Sighting

LONGEST_QUOTE = 80
_READING = ("scroll", "hover", "wait")
_PRESSING = ("click", "double_click", "set_checked", "select", "drag", "upload")
_FIELDS = ("text", "editor", "picker", "select", "toggle")
_WORDS = {
    "click": ("Click {name}", "Clicked {name}"),
    "double_click": ("Double-click {name}", "Double-clicked {name}"),
    "right_click": ("Right-click {name}", "Right-clicked {name}"),
    "hover": ("Hover over {name}", "Hovered over {name}"),
    "fill": ("Fill {name} with {value}", "Filled {name} with {value}"),
    "clear": ("Clear {name}", "Cleared {name}"),
    "type": ("Type {value} in {name}", "Typed {value} in {name}"),
    "press": ("Press {value} in {name}", "Pressed {value} in {name}"),
    "select": ("Choose {value} in {name}", "Chose {value} in {name}"),
    "check": ("Check {name}", "Checked {name}"),
    "uncheck": ("Uncheck {name}", "Unchecked {name}"),
    "scroll": ("Scroll {value} in {name}", "Scrolled {value} in {name}"),
    "reveal": ("Scroll to {name}", "Scrolled to {name}"),
    "drag": ("Drag {name}", "Dragged {name}"),
    "upload": ("Upload {value} to {name}", "Uploaded {value} to {name}"),
    "dialog": ("Answer a dialog with {value}", "Answered a dialog with {value}"),
    "wait": ("Wait for {value}", "Waited for {value}"),
}


def needs_of(step: Step, document: Document, seen: Sighting | None, number: int = 0) -> list[Need]:
    """Without a sighting, the target is not on the page yet. `number` is the step's place in its batch."""
    confirm = _confirmation(step, document.origin, seen, number) if seen else None
    follows = step.action == "click" and seen is not None and seen.plain_link and not confirm
    needs: list[Need] = [document.need("read" if step.action in _READING or follows else "act", sentence(step, seen))]
    if text := _sent_text(step):
        needs.append(Send(document.origin, text))
    return [*needs, confirm] if confirm else needs


def consent_needs(step: Step, origin: str, seen: Sighting, number: int) -> list[Need]:
    """A dialog's "Yes" does what the dialog asks about."""
    agreeing = step.action in ("click", "double_click", "press", "type") and agrees(seen.presses)
    stake = stake_of(seen.question, most_words=40) if agreeing else None
    return [Confirm(origin, f"{seen.presses} ({seen.question})", stake, step=number)] if stake else []


def dialog_needs(step: Step, origin: str, kind: str = "") -> list[Need]:
    """Closing an alert, or declining, only frees the page."""
    use = UseSite(origin, "act" if step.accepts and kind != "alert" else "read", sentence(step, None))
    return [use, Send(origin, step.reply)] if step.reply else [use]


def _sent_text(step: Step) -> str:
    if step.action == "press":
        return printed(parse_chord(step.text))
    return step.text if step.action in ("fill", "type") else ""


def _confirmation(step: Step, origin: str, seen: Sighting, number: int) -> Confirm | None:
    # A list of actions may do its work as soon as one is chosen. One of ways to pay does not.
    if step.action in ("select", "fill") and seen.kind == "select":
        chosen = next((value for value in step.values if stake_of(value) == "delete"), None)
        return Confirm(origin, chosen, "delete", seen.context, number) if chosen else None
    in_field = seen.kind in _FIELDS
    if step.action == "press":
        key = parse_chord(step.text).key.key
        presses = key == "Enter" or (key == " " and not in_field)
    elif step.action == "type":
        presses = "\n" in step.text or (" " in step.text and not in_field)
    else:
        presses = step.action in _PRESSING and not in_field
    if not presses:
        return None
    name = seen.presses or seen.name or "(no name)"
    if stake := stake_of(seen.presses):
        return Confirm(origin, name, stake, seen.context if stake == "delete" else "", number)
    # What is remembered for a sign-in's "Continue" must not hold for the checkout's.
    return seen.sends and Confirm(origin, name + " (payment form)" * (seen.sends == "pay"), seen.sends, step=number)


def shown_value(step: Step, seen: Sighting | None) -> str | None:
    """None for what went into a sensitive field, unless it only names a stored secret."""
    private = seen and seen.sensitive and step.action in ("fill", "type", "select")
    return None if private and not PLACEHOLDER.fullmatch(step.text) else ", ".join(step.values)


def sentence(step: Step, seen: Sighting | None, *, done: bool = False) -> str:
    """For a card, where names and values are quoted, or for the panel once it is done."""

    def cited(text: str) -> str:
        short = " ".join(text.split())
        short = short if len(short) <= LONGEST_QUOTE else f"{short[:LONGEST_QUOTE]}…"
        return short if done else f"“{short.replace('“', '').replace('”', '')}”"

    verb: str = step.action
    if verb == "set_checked":
        verb = "check" if step.checked else "uncheck"
    elif not step.text:
        verb = {"fill": "clear", "scroll": "reveal"}.get(verb, verb)
    unnamed = f"the {seen.role}" if seen and seen.role else "an element" if step.place else "the page"
    value = shown_value(step, seen)
    return _WORDS[verb][done].format(
        name=cited(seen.name) if seen and seen.name else unnamed,
        value="•••" if value is None else cited(value) if value else "the page" if verb == "wait" else "nothing",
    )
