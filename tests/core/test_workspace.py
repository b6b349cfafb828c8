import re

import pytest

from tabhand_core.workspace.tools import Workspace
from tabhand_host.documents import text_of


@pytest.fixture
def bench(bench, tmp_path):
    bench.toolbox.add(*Workspace(text_of).tools())
    (tmp_path / "private.txt").write_text("private")
    (tmp_path / "trips").mkdir()
    (tmp_path / "trips/SKILL.md").write_text("Today is {{date}}; type {{secret:pin}} and {{unknown}}.")
    bench.job.skills, bench.job.macros = {"trips": tmp_path / "trips"}, {"date": "2031-03-04"}
    return bench


async def test_what_is_written_can_be_listed_found_and_read_in_pages(bench):
    content = "".join(f"línea {number}\n" for number in range(400))
    assert (await bench.call("workspace_write_file", path="work/a/b.txt", content=content)).text == "file: work/a/b.txt"
    assert re.findall(r"\S+(?= \()", (await bench.call("workspace_list_files")).text) == [
        "work/a/b.txt",
        "skills/trips/SKILL.md",
    ]
    assert "línea 399" in (await bench.call("workspace_search_files", query="LÍNEA 399")).text
    bench.job.page_chars, read, offset = 1_000, "", "0"
    while offset:
        text = (await bench.call("workspace_read_file", path="work/a/b.txt", offset=int(offset))).text
        assert len(text) <= 1_000
        page, offset = re.fullmatch(r"<data\d+>\n(.*)\n</data\d+>(?:\nMore: \D+(\d+).*)?", text, re.DOTALL).groups()
        read += page
    assert read == content


async def test_a_skill_is_read_with_its_macros(bench):
    text = (await bench.call("workspace_read_file", path="skills/trips/SKILL.md")).text
    assert text == "Today is 2031-03-04; type {{secret:pin}} and {{unknown}}."


@pytest.mark.parametrize(
    "path",
    ["../../private.txt", "..\\..\\private.txt", "skills/trips/../private.txt", "work/link", "{}/private.txt", "a\0"],
)
async def test_there_is_no_way_out(bench, tmp_path, path):
    path = path.format(tmp_path)
    (bench.job.folder / "work").mkdir(parents=True)
    (bench.job.folder / "work/link").symlink_to(tmp_path / "private.txt")
    assert (await bench.call("workspace_read_file", path=path)).error == "bad_path"
    assert (await bench.call("workspace_write_file", path=path, content="")).error == "bad_path"
    assert (await bench.call("workspace_search_files", query="private")).text == "No match."
    assert (tmp_path / "private.txt").read_text() == "private"


@pytest.mark.parametrize("path", ["notes.txt", "work", "attachments/a.txt", "skills/trips/SKILL.md", "work/../a.txt"])
async def test_only_work_is_writable(bench, path):
    assert (await bench.call("workspace_write_file", path=path, content="")).error == "bad_path"


async def test_reading_an_attachment_makes_it_a_source(bench):
    (bench.job.folder / "attachments").mkdir(parents=True)
    (bench.job.folder / "attachments/pay.txt").write_text("1204")
    await bench.call("workspace_search_files", query="7")
    assert list(bench.ledger.sources("chat").items()) == ["file:pay.txt"]


async def test_a_mistyped_path_is_not_an_empty_result(bench):
    assert (await bench.call("workspace_search_files", query="7", path="attachments/typo.csv")).error == "not_found"
    assert (await bench.call("workspace_list_files", path="wrok")).error == "not_found"
    assert (await bench.call("workspace_list_files", path="work/")).text == "There are no files."


async def test_a_failed_write_leaves_nothing(bench):
    await bench.call("workspace_write_file", path="work/a/b.txt", content="")
    assert (await bench.call("workspace_write_file", path="work/a", content="")).error == "not_written"
    assert [file.name for file in (bench.job.folder / "work").iterdir()] == ["a"]
