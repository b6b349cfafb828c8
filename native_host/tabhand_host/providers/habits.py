"""What one server has refused, so that later requests leave it out from the start."""

from dataclasses import dataclass, field, replace

from tabhand_core.model import Effort, ModelMessage, Request
from tabhand_host.providers.budget import LEAST_REPLY
from tabhand_host.providers.errors import Rejection
from tabhand_host.providers.quirks import Objection


@dataclass(frozen=True)
class Habits:
    objections: frozenset[Objection] = frozenset()
    refused_forms: dict[Effort, int] = field(default_factory=dict)  # how many ways of asking for each effort
    refused_images: frozenset[int] = frozenset()  # hashes
    refused_replays: frozenset[str] = frozenset()  # marks
    reply_limit: int | None = None

    def conceding(self, rejection: Rejection, request: Request) -> "Habits":
        """The habits under which to try `request` again. They are kept only if the server then accepts it."""
        objection, limit = rejection.hints.objection, rejection.hints.reply_limit
        if limit and limit >= LEAST_REPLY:
            return replace(self, reply_limit=limit)
        # Servers word a bad image in too many ways to list, so any unexplained refusal is tried without images.
        if objection is Objection.SOME_IMAGE or (objection is None and rejection.code == "bad_request"):
            return replace(self, refused_images=self.refused_images | self._suspect_images(request))
        if objection is Objection.OLD_REASONING:
            marks = {mark_of(message) for message in request.messages if isinstance(message, ModelMessage)}
            return replace(self, refused_replays=self.refused_replays | marks)
        if objection is Objection.EFFORT:
            refused = self.refused_forms.get(request.effort, 0) + 1
            return replace(self, refused_forms=self.refused_forms | {request.effort: refused})
        return replace(self, objections=self.objections | {objection}) if objection else self

    def _suspect_images(self, request: Request) -> set[int]:
        """Those that the model has not yet answered, or if there are none, all the others."""
        suspects: set[int] = set()
        answered = False
        for message in reversed(request.messages):
            if not isinstance(message, ModelMessage):
                suspects |= {hash(image.data) for image in message.images} - self.refused_images
            elif suspects and not answered:
                break
            else:
                answered = True
        return suspects


def mark_of(message: ModelMessage) -> str:
    return str(message.replay.data.get("mark")) if message.replay and isinstance(message.replay.data, dict) else ""
