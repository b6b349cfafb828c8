import re
from urllib.parse import quote

import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st

from tabhand_core.context.tokens import text_tokens
from tabhand_core.failure import Failure
from tabhand_core.permissions.needs import UseSite
from tabhand_core.permissions.secret_values import SecretValues
from tabhand_core.protocol.sites import SecretName
from tabhand_core.tools.tool import Arguments, Result, Tool, Untrusted
from tabhand_core.tools.untrusted import fence

SHOP = "https://shop.example"


class Count(Arguments):
    count: int = 0


def offer(bench, run, **options):
    bench.toolbox.add(Tool("probe", "", Count, run, **options))


async def test_bad_calls_get_a_code_and_a_remedy(bench, caplog):
    async def run(arguments, call):
        raise Failure("covered", "Close the banner.") if arguments.count else KeyError(f"page {'text'}")

    offer(bench, run)
    assert (await bench.call("prob")).text == "unknown_tool: There is no tool 'prob'. Use one of: probe."
    assert (await bench.call("probe", count="x")).text.startswith("bad_arguments: count: ")
    assert (await bench.call("probe", cuont=1)).text.startswith("bad_arguments: cuont: ")
    assert (await bench.call("probe", count=1)).text == "covered: Close the banner."
    assert (await bench.call("probe")).error == "fault"
    assert "KeyError" in caplog.text
    assert "page text" not in caplog.text


async def test_silence_is_an_unknown_outcome_but_progress_and_waiting_are_not(bench, autojump_clock):
    async def slow_user(card):
        await trio.sleep(3600)
        return "once"

    async def run(arguments, call):
        await call.guard.require(UseSite(SHOP, "read", "Read"))
        for _ in range(3):
            await trio.sleep(arguments.count)
            call.progress("")
        return Result(["done"])

    offer(bench, run)
    bench.job.ask = slow_user
    assert (await bench.call("probe", count=59)).text == "done"
    assert (await bench.call("probe", count=61)).error == "outcome_unknown"


@pytest.mark.parametrize("paged", [False, True])
async def test_a_long_result_becomes_a_file_unless_it_pages(bench, paged):
    async def run(arguments, call):
        return Result([Untrusted("x" * 60_000)])

    offer(bench, run, paged=paged)
    text = (await bench.call("probe")).text
    assert (len(text) > 60_000) is paged
    if not paged:
        assert (bench.job.folder / text.rpartition("file: ")[2]).read_text() == "x" * 60_000


@pytest.mark.parametrize("word", ["rain ", "下雨了"])
async def test_a_result_takes_the_same_share_of_a_window_in_any_script(bench, word):
    async def run(arguments, call):
        return Result([Untrusted(word * arguments.count)])

    offer(bench, run)
    bench.job.result_chars = 3_500
    sizes = [text_tokens((await bench.call("probe", count=count)).text) for count in range(100, 1_200, 50)]
    assert 850 < max(sizes) <= 1_001


async def test_a_secret_is_filled_on_its_own_site_and_scrubbed_everywhere(bench):
    value = 'pä ss"<1>'
    bench.secrets = SecretValues({SecretName(name="pw", site=SHOP): value})

    async def run(arguments, call):
        filled = await call.guard.fill_secrets("{{secret:pw}}", f"{SHOP}:8443" if arguments.count else SHOP)
        assert filled == value
        return Result([filled, Untrusted(f"?p={quote(filled)} " * 9_000)], filled, detail={"a": [{"b": filled}]})

    offer(bench, run)
    output = await bench.call("probe")
    everything = output.model_dump_json() + next(bench.job.folder.rglob("*.txt")).read_text()
    assert "{{secret:pw}}" in output.text
    assert not re.search("pä|p%C3", everything)
    assert (await bench.call("probe", count=1)).error == "not_allowed"


@given(st.lists(st.sampled_from(["<", "/", ">", "data", "DATA", " ", "\u200b", "\n", "123", "x"])).map("".join))
def test_a_page_cannot_close_or_imitate_the_marks(text):
    lines = fence(text).split("\n")
    assert lines[-1] == lines[0].replace("<", "</")
    assert not re.search(r"<[/ \u200b]{0,3}data\d", "\n".join(lines[1:-1]), re.IGNORECASE)
