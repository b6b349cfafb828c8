"""A model behind HTTP: one request, sent again until it is answered or not worth sending."""

import random
from collections.abc import Callable

import trio

from tabhand_core.failure import Failure
from tabhand_core.model import Abilities, Completion, Delta, Request
from tabhand_core.protocol.models import ModelConnection
from tabhand_host.providers.budget import LEAST_REPLY, LEAST_WINDOW, reply_budget
from tabhand_host.providers.dialects import DIALECTS
from tabhand_host.providers.endpoint import Endpoint
from tabhand_host.providers.errors import Hints, Rejection
from tabhand_host.providers.habits import Habits
from tabhand_host.providers.http import Http
from tabhand_host.providers.prompt import Json, Prompt, Target, prepare
from tabhand_host.providers.quirks import Objection
from tabhand_host.providers.reply import Reply

BACK_OFF_SECONDS = (0.25, 2, 6, 15, 30, 60, 120)
MOST_WAIT_SECONDS = 120  # a longer Retry-After is reported, not sat out
THINKING_SECONDS = 300  # silence before the answer, while the model reads or reasons
LOCAL_THINKING_SECONDS = 900  # a CPU takes minutes over a long prompt
SILENCE_SECONDS = 120  # silence within the answer
AFTER_END_SECONDS = 2  # for the usage, and for the stream's close, without which a connection is not reused
MOST_REPLY_SECONDS = 3600
MOST_CONCESSIONS = 8

_RETRIES = {"rate_limit": 4, "provider_down": 4, "stream_cut": 4, "unreachable": 4, "bad_stream": 2, "stalled": 1}
_OUTAGES = ("rate_limit", "provider_down", "unreachable")


class RemoteModel:
    def __init__(self, http: Http, connection: ModelConnection, endpoint: Endpoint, *, patient: bool = True) -> None:
        """One that is not `patient` retries only once and briefly, for a user who is waiting on a test."""
        self.name = connection.name
        self._http, self._endpoint, self._model, self._patient = http, endpoint, connection.model, patient
        self._dialect = DIALECTS[connection.api]
        self._window, self._reply, self._images = connection.context, connection.reply, connection.images
        self._habits = Habits()
        self._has_answered = False

    @property
    def abilities(self) -> Abilities:
        return Abilities(
            self._window, self._reply, self._images and Objection.ALL_IMAGES not in self._habits.objections
        )

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Completion:
        habits, retries, concessions = self._habits, 0, 0
        while True:
            prompt, body = self._write(request, habits)
            reply = self._dialect.reply(prompt, on_delta)
            try:
                await self._stream(body, reply)
                completion = reply.finish()
            except Failure as failure:
                if concessions < MOST_CONCESSIONS and (conceded := self._concede(failure, request, habits, body)):
                    habits, concessions, wait = conceded, concessions + 1, 0.0
                else:
                    wait, retries = self._wait_after(failure, retries), retries + 1
            else:
                self._has_answered = True
                if concessions:
                    self._habits = habits
                return completion
            if reply.text or reply.thinking or reply.calls:
                on_delta(Delta("restart"))
            await trio.sleep(wait)

    def _write(self, request: Request, habits: Habits) -> tuple[Prompt, Json]:
        target = Target(self._endpoint, self._model, self._window, self._images)
        max_reply = max(LEAST_REPLY, min(request.max_reply or self._reply, self._reply))
        prompt = prepare(request, target, habits, max_reply, self._dialect.valid_id)
        forms = self._dialect.effort_forms(request.effort, prompt.max_reply)[
            habits.refused_forms.get(request.effort, 0) :
        ]
        return prompt, self._dialect.body(prompt, forms[0] if forms else {})

    async def _stream(self, body: Json, reply: Reply) -> None:
        thinking_seconds = LOCAL_THINKING_SECONDS if self._endpoint.is_local else THINKING_SECONDS

        def on_event(data: str) -> None:
            ended = reply.ended
            reply.feed(data)
            if not ended:
                flowing = self._dialect.streams_calls and (reply.text or reply.calls)
                patience = SILENCE_SECONDS if flowing else thinking_seconds
                silence.deadline = trio.current_time() + (AFTER_END_SECONDS if reply.ended else patience)

        url = self._dialect.url(self._endpoint.url, self._model)
        with trio.move_on_after(MOST_REPLY_SECONDS) as whole, trio.move_on_after(thinking_seconds) as silence:
            try:
                await self._http.stream(self._endpoint, url, body, on_event)
            except Failure as failure:
                if not (reply.ended and failure.code == "stream_cut"):
                    raise
        if whole.cancelled_caught:
            raise Failure("endless", "The model was still answering after an hour, and was stopped. Try another.")
        if silence.cancelled_caught and not reply.ended:
            raise Failure("stalled", f"{self._endpoint.server} fell silent for minutes. Check it, and try again.")

    def _concede(self, failure: Failure, request: Request, habits: Habits, sent: Json) -> Habits | None:
        """Habits under which the request would differ from the one that was refused."""
        if not isinstance(failure, Rejection):
            return None
        if (window := failure.hints.window) and LEAST_WINDOW <= window < self._window:
            # The server knows its window better than the connection does, and compaction must aim at the true one.
            self._window, self._reply = window, min(self._reply, reply_budget(window))
            if not failure.hints.counts_reply:
                return None
        conceded = habits.conceding(failure, request)
        return conceded if self._write(request, conceded)[1] != sent else None

    def _wait_after(self, failure: Failure, retries: int) -> float:
        """Raises the failure if it is not worth another try."""
        allowed = _RETRIES.get(failure.code, 0)
        # A server that has never answered is more likely mistyped or not started than briefly away.
        if not self._patient or (failure.code == "unreachable" and not self._has_answered):
            allowed = min(allowed, 1)
        elif self._has_answered and not self._endpoint.is_local and failure.code in _OUTAGES:
            allowed = len(BACK_OFF_SECONDS)  # nobody may be there to continue a long job
        if retries >= allowed:
            raise failure
        asked = (failure.hints if isinstance(failure, Rejection) else Hints()).wait
        if asked is None:
            return BACK_OFF_SECONDS[retries] * random.uniform(0.75, 1.25)
        if asked > (MOST_WAIT_SECONDS if self._patient else 1):
            raise Failure(failure.code, f"{failure.message} It asks for a wait of {asked:.0f} s.")
        return asked
