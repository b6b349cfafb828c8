"""What a run that ends early still owes its session."""

from collections.abc import Sequence

from tabhand_core.protocol.records import Record, ResultRecord, TurnRecord

INTERRUPTED = {
    "status": "interrupted",
    "code": "interrupted",
    "reason": "The browser or Tabhand closed during the run.",
}
_UNKNOWN = (
    "outcome_unknown: The run ended during this call. It may have happened, in whole or in part. "
    "Look before trying again."
)
_NOT_RUN = "not_run: The run ended before this call began. Nothing happened."


def missing_results(last_turn: Sequence[Record]) -> list[ResultRecord]:
    """Given the newest turn and what follows it. Calls go one at a time, so only the first open one can have begun."""
    if not last_turn or not isinstance(turn := last_turn[0], TurnRecord):
        return []
    answered = {record.call for record in last_turn if isinstance(record, ResultRecord)}
    return [
        ResultRecord(
            run=turn.run,
            turn=turn.turn,
            call=call.id,
            tool=call.name,
            text=_NOT_RUN if index else _UNKNOWN,
            error="not_run" if index else "outcome_unknown",
        )
        for index, call in enumerate(call for call in turn.calls if call.id not in answered)
    ]
