"""Records as pages carry them: without what a panel needs only once a step is opened."""

from pydantic_core import to_json

from tabhand_core.protocol.records import CompactionRecord, Record, ResultRecord, TurnRecord, UserRecord

MOST_DETAIL_BYTES = 2_000  # for each key


def brief(record: Record) -> Record:
    if isinstance(record, ResultRecord):
        detail = {key: value for key, value in record.detail.items() if len(to_json(value)) <= MOST_DETAIL_BYTES}
        return record.model_copy(update={"text": "", "detail": detail})
    if isinstance(record, UserRecord):
        enclosures = [enclosure.model_copy(update={"text": ""}) for enclosure in record.enclosures]
        return record.model_copy(update={"enclosures": enclosures})
    if isinstance(record, TurnRecord):
        return record.model_copy(update={"replay": None})
    if isinstance(record, CompactionRecord):
        return record.model_copy(update={"text": "", "words": []})
    return record
