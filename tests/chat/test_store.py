import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import mistune
import pytest

from tabhand_core.failure import Failure
from tabhand_core.protocol.chat import Draft, SessionQuery
from tabhand_core.protocol.records import ResultRecord, RunInfo, TurnRecord, UserRecord
from tabhand_core.sessions.export import as_json, as_markdown
from tabhand_core.sessions.files import save_attachment
from tabhand_host.home import Home
from tabhand_host.storage import Storage
from tabhand_host.store import database
from tabhand_host.store.migrations import MIGRATIONS
from tabhand_host.store.runs import RunStore
from tabhand_host.store.sessions import SessionStore

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def storage(user):
    with user.storage() as storage:
        yield storage


def chat(storage, session, *texts):
    sessions = SessionStore(storage)
    sessions.change(session, title=f"Title of {session}")
    for text in texts:
        sessions.append(session, UserRecord(run="r", send="s", text=text))
    return sessions


def found(sessions, search):
    return [entry.session.id for entry in sessions.listing(SessionQuery(search=search)).sessions]


def holds(whole, part):
    """Whether all that a sample held is there. A later format may add to it."""
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_search_takes_words_as_people_type_them(storage):
    chat(storage, "zh", "我想去北京旅行", "ＡＢＣ航空")
    sessions = chat(storage, "en", "京 and 北 apart", "Book the Café in Køge by e-mail")
    for expected, searches in [
        (["zh"], ["北京", "旅", "北京 旅行", "abc", "zh"]),
        (["en"], ["cafe", "KØGE boo", "e-mail", '"book', "book*", "AND"]),
        ([], ["京北京", "book OR nothing", "-", "\0", "text:x", "NEAR("]),
        (["en", "zh"], ["title"]),
    ]:
        for search in searches:
            assert found(sessions, search) == expected, search
    [match] = sessions.listing(SessionQuery(search="køge")).sessions
    assert (match.seq, match.excerpt) == (2, "Book the Café in Køge by e-mail")
    sessions.change("zh", title="Renamed")
    assert (found(sessions, "title"), found(sessions, "renamed")) == (["en"], ["zh"])


def test_pages_go_back_and_fill_gaps(storage):
    sessions = chat(storage, "a", *"123456789")

    def numbers(**span):
        return [record.seq for record in sessions.page("a", limit=3, **span)]

    assert (numbers(), numbers(before=7), numbers(after=2)) == ([7, 8, 9], [4, 5, 6], [3, 4, 5])
    assert numbers(after=1, before=4) == [2, 3]


def test_deleting_leaves_no_trace_in_any_file(storage):
    chat(storage, "kept", "ordinary words")
    sessions = chat(storage, "gone", "xylophonequartz", "more xylophonequartz " * 1_000)
    storage.shelf("draft", Draft, "gone").put("", Draft(text="xylophonequartz"))
    save_attachment(storage.home.session_folder("gone"), "a.txt", b"xylophonequartz")
    sessions.delete("gone")
    assert (found(sessions, "xylophonequartz"), found(sessions, "ordinary")) == ([], ["kept"])
    assert not [f for f in storage.home.root.rglob("*") if f.is_file() and b"phonequartz" in f.read_bytes()]


def test_an_export_loads_nothing_when_it_is_viewed(storage):
    records = [
        TurnRecord(run="r", turn="t", text="![](https://x.test/leak)"),
        ResultRecord(run="r", turn="t", call="c", tool="app_snapshot", text="```\n<img src=https://x.test/leak>"),
    ]
    text = as_markdown(chat(storage, "a").info("a"), [RunInfo(id="r", session="a")], records)
    assert "```\n![](https://x.test/leak)\n```" in text
    assert "````\n```\n<img src=https://x.test/leak>\n````" in text


@pytest.mark.parametrize("said", ["Run:\n```sh\nls", "```\na\n```\n```", "- ```\n  a\n```", "```sh\nls\n```"])
def test_a_code_block_left_open_does_not_turn_a_page_into_markup(storage, said):
    page = ResultRecord(run="r", turn="t", call="c", tool="app_snapshot", text="![](https://x.test/leak)")
    for record in (TurnRecord(run="r", turn="t", text=said), UserRecord(run="r", send="s", text=said)):
        text = as_markdown(chat(storage, "a").info("a"), [RunInfo(id="r", session="a")], [record, page])
        assert "<img" not in mistune.html(text)


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_the_sample_of_each_format_opens_whole(version, storage, tmp_path):
    home = Home(shutil.copytree(SAMPLES / f"format-{version}", tmp_path / "sample"))
    expected, sample = json.loads((home.root / "export.json").read_bytes()), Storage.open(home)
    with closing(sample.database):
        sessions, session = SessionStore(sample), expected["id"]
        exported = as_json(sessions.info(session), RunStore(sample).of_session(session), sessions.records(session))
        assert holds(json.loads(exported), expected)
        assert found(sessions, "北京") == [session]
        assert sample.shelf("draft", Draft, session).get("").text == "And back again"
        schema = "SELECT sql FROM sqlite_schema ORDER BY name"
        assert sample.database.rows(schema) == storage.database.rows(schema), "a released migration was edited"


@pytest.fixture
def store_file(tmp_path):
    return Path(shutil.copy(SAMPLES / f"format-{len(MIGRATIONS)}/tabhand.db", tmp_path))


def test_a_migration_is_backed_up_and_a_broken_one_changes_nothing(store_file, monkeypatch):
    def state(file):
        with closing(sqlite3.connect(file)) as store:
            return store.execute("SELECT count(*), user_version FROM records, pragma_user_version").fetchone()

    records, version = state(store_file)
    monkeypatch.setattr(database, "MIGRATIONS", (*MIGRATIONS, ("DELETE FROM records", "NOT SQL")))
    with pytest.raises(sqlite3.OperationalError):
        database.open_database(store_file)
    assert state(store_file) == (records, version)

    monkeypatch.setattr(database, "MIGRATIONS", (*MIGRATIONS, ("DELETE FROM records WHERE seq = 1",)))
    database.open_database(store_file).close()
    backup = store_file.with_name(f"tabhand.db.format-{version}.backup")
    assert (state(store_file), state(backup)) == ((records - 1, version + 1), (records, version))

    monkeypatch.undo()
    with pytest.raises(Failure, match=f"store_too_new.*{backup.name}"):
        database.open_database(store_file)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a store" * 999,
        lambda data: data[: len(data) // 2],
        lambda data: data[:8192] + data[:7:-1][8184:],
    ],
    ids=["other file", "cut short", "scrambled"],
)
def test_a_damaged_store_is_refused_untouched(store_file, damage):
    store_file.write_bytes(damaged := damage(store_file.read_bytes()))
    with pytest.raises(Failure, match=r"store_damaged.*backup"):
        database.open_database(store_file)
    assert store_file.read_bytes() == damaged


def test_a_newer_store_is_refused_untouched_with_its_log(storage, tmp_path):
    storage.database.pragma("user_version", len(MIGRATIONS) + 1)
    files = [Path(shutil.copy(storage.home.root / name, tmp_path)) for name in ("tabhand.db", "tabhand.db-wal")]
    before = [file.read_bytes() for file in files]
    with pytest.raises(Failure, match=r"store_too_new.*Update"):
        database.open_database(files[0])
    assert [file.read_bytes() for file in files] == before
