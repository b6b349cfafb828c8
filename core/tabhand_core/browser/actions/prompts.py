"""Dialogs and popups where there is no debugger. A dialog cannot be kept open there, so its answer is given ahead."""

from dataclasses import dataclass, field
from weakref import WeakSet

from tabhand_core.browser.actions.needs import dialog_needs
from tabhand_core.browser.actions.steps import Step
from tabhand_core.browser.document import Document
from tabhand_core.failure import Failure
from tabhand_core.protocol.actions import HOOK, STAND_BY, PlannedAnswer, Prompt
from tabhand_core.protocol.browser import FrameId
from tabhand_core.tools.tool import Guard

HOW_TO_ACCEPT = "To accept it, repeat the step with a dialog step right after it, in the same call."

_hooked: WeakSet[Document] = WeakSet()


async def hook(document: Document) -> None:
    if document not in _hooked:
        await document.tab.ask(HOOK, FrameId(tab=document.tab.id, frame=document.frame))
        _hooked.add(document)


@dataclass
class Prompts:
    """One job's."""

    next_step: Step | None = None
    heard: list[Prompt] = field(default_factory=list)  # during the last action

    @property
    def answer_step(self) -> Step | None:
        return self.next_step if self.next_step and self.next_step.action == "dialog" else None

    @property
    def dialogs(self) -> list[Prompt]:
        return [prompt for prompt in self.heard if prompt.kind != "popup"]

    async def stand_by(self, guard: Guard, document: Document) -> None:
        answer = PlannedAnswer()
        if step := self.answer_step:
            await guard.require(*dialog_needs(step, document.origin))
            text = step.reply and await guard.fill_secrets(step.reply, document.origin)
            document.holds_secret |= text != step.reply
            answer = PlannedAnswer(accept=step.accepts, text=text)
        await hook(document)
        await document.call(guard, STAND_BY, answer)

    def check_answered(self, step: Step) -> None:
        """For the dialog step itself, which comes when all is over."""
        dialogs, self.heard = self.dialogs, []
        if not dialogs:
            raise Failure(
                "no_dialog",
                "No step opened a dialog, and with no debugger only the user can see or close any other. "
                "One that the page draws is answered by a click.",
            )
        if step.accepts and not any(dialog.accepted or dialog.kind == "alert" for dialog in dialogs):
            raise Failure("no_dialog", f"The dialog could not be kept open here, and was dismissed. {HOW_TO_ACCEPT}")
