"""Past a limit the refusal is clear and the host goes on, under a cap on memory that the input would not fit in."""

import base64
import importlib
import itertools
import re
import struct
import subprocess
from pathlib import Path

import psutil
import pytest
from websockets.exceptions import ConnectionClosedError

from rig.browser import User
from rig.chat import PipedHost
from rig.client import Client, Refused
from rig.model import Called, call
from rig.servers import UNRULY
from rig.site import until
from tabhand_host.cli.connect import open_doors
from tabhand_host.local_agents import set_open

MIB = 1 << 20
CAP_MIB = 400
# For each row of the page, the constants behind its figures.
STATED = {
    "A message or a selection": "core.protocol.chat MOST_MESSAGE_CHARS",
    "Files, tabs or selections": "core.protocol.chat MOST_ENCLOSURES",
    "An attachment": "core.protocol.chat MOST_FILE_BYTES",
    "An image": "core.sessions.files MOST_IMAGE_BYTES",
    "Instructions": "core.protocol.profile MOST_INSTRUCTION_CHARS",
    "A frame": "host.transport.framing MOST_MESSAGE_BYTES",
    "Nesting of a model": "host.providers.reply MOST_NESTING",
    "A model's reply": "host.providers.reply LEAST_REPLY_LIMIT REPLY_PER_TOKEN MOST_CALLS "
    "host.providers.remote MOST_REPLY_SECONDS",
    "A model's whole stream": "host.providers.reply LEAST_STREAM_LIMIT STREAM_PER_TOKEN",
    "One event": "host.providers.http MOST_EVENT_BYTES",
    "A model's silence": "host.providers.remote SILENCE_SECONDS THINKING_SECONDS LOCAL_THINKING_SECONDS",
    "A tool's result": "core.tools.tool MOST_RESULT_CHARS",
    "A tool's silence": "core.tools.pipeline SILENCE_SECONDS",
    "A snapshot": "core.browser.snapshot MOST_TOKENS core.browser.refs MOST_FRAMES",
    "Steps": "core.browser.actions.steps MOST_STEPS",
    "Text for one step": "core.browser.actions.steps MOST_FILL_CHARS MOST_TYPE_CHARS",
    "An upload": "core.browser.actions.writing MOST_UPLOAD_BYTES",
    "A download": "core.browser.downloads MOST_BYTES",
    "A URL": "core.browser.tabs_tool LONGEST_URL",
    "A script": "core.browser.evaluate LONGEST_CODE MOST_SECONDS",
    "An extracted table": "core.browser.extraction.tool MOST_ROWS core.browser.extraction.paging MOST_PAGES",
    "A file that the model writes": "core.workspace.tools MOST_WRITE_CHARS",
    "A file that the model reads": "core.protocol.chat MOST_FILE_BYTES host.documents MOST_PDF_PAGES",
    "A workbook": "host.tables.workbook MOST_UNPACKED_BYTES MOST_CELLS",
    "A workflow": "host.workflows.workflow_file MOST_BYTES core.workflows.definition MOST_STEPS "
    "host.workflows.workflow_file DEEPEST core.workflows.rows MOST_ROWS",
    "A skill": "core.skills.admission MOST_FILES MOST_FILE_BYTES MOST_TOTAL_BYTES",
    "A message from an MCP server": "host.mcp.transports MOST_EVENT_BYTES",
    "An MCP server's tools": "host.mcp.connection MOST_TOOLS",
    "An imported list": "host.mcp.typed MOST_IMPORT_BYTES",
    "An app page": "core.apps.declared MOST_HTML_BYTES",
}


def test_the_page_states_the_limits_that_the_code_has():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text()
    for row, names in STATED.items():
        limit, constants = re.search(rf"^\| {row}[^|]*\|([^|]*)", page, re.MULTILINE)[1], []
        for name in names.split():
            if name.islower():
                module = importlib.import_module(f"tabhand_{name}")
            else:
                constants.append(getattr(module, name))
        figures = re.findall(r"(\d[\d.]*)( MiB| MB)?", limit.replace(",", ""))
        assert [float(n) * {" MiB": MIB, " MB": 10**6, "": 1}[unit] for n, unit in figures] == constants, row


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("capped"))
    with user.storage() as storage:
        set_open(storage, True)
    host = PipedHost(user)
    psutil.Process(host.process.pid).rlimit(psutil.RLIMIT_DATA, (CAP_MIB * MIB,) * 2)
    yield host
    host.close()
    assert host.process.returncode == 0


@pytest.fixture
def panel(capped, model):
    panel = capped.panel()
    panel.use(model)
    panel.open(new=True)
    yield panel
    model.script("Still here.")
    assert panel.say("Hello")["status"] == "completed"


def framed(body):
    return struct.pack("=I", len(body)) + body


@pytest.mark.parametrize(
    ("pieces", "code", "words"),
    [
        ([struct.pack("=I", CAP_MIB * MIB), *[bytes(MIB)] * CAP_MIB], "too_large", "64 MiB"),
        (
            [*[framed(b'{"chunk": "%b"}' % (b"x" * MIB))] * CAP_MIB, framed(b'{"chunk": "", "last": true}')],
            "too_large",
            "64 MiB",
        ),
        ([framed(b"[" * 10 * MIB)], "bad_message", "nested"),
    ],
    ids=["frame", "chunks", "nesting"],
)
def test_a_message_from_the_browser(capped, panel, pieces, code, words):
    capped.process.stdin.writelines(pieces)
    capped.process.stdin.flush()
    error = capped.worker.refusal()
    assert error["data"] == code
    assert words in error["message"]


def test_what_a_user_sends(panel):
    with pytest.raises(Refused, match=r"too_large.*200,000 characters"):
        panel.send("x" * 20 * MIB)
    with pytest.raises(Refused, match=r"too_large: big.bin.*32 MiB"):
        panel.here("attachments.add", name="big.bin", data=base64.b64encode(bytes(33 * MIB)).decode())
    with pytest.raises(Refused, match="20000 characters"):
        panel.request("profile.change", instructions="x" * MIB)


@pytest.mark.parametrize(
    ("piece", "code"),
    [("more " * 200, "endless"), (call("ask_user"), "endless"), ("x" * 17 * MIB, "bad_stream")],
    ids=["text", "calls", "event"],
)
def test_a_model_that_never_ends(panel, model, piece, code):
    model.otherwise = lambda asked: itertools.repeat(piece)
    model.window = 10**9  # the next request holds what the user has read of this reply
    ending = panel.say("Go")
    assert (ending["status"], ending["code"]) == ("failed", code)
    panel.open(new=True)


@pytest.mark.parametrize("levels", [100, 101, 198, 5_000])
def test_deeply_nested_arguments_leave_a_chat_that_can_be_read(panel, model, levels):
    model.script(Called("ask_user", '{"question": %s}' % ("[" * (levels - 1) + "]" * (levels - 1))), "Sorry.")
    assert panel.say("Go")["status"] == "completed"
    assert bool(panel.records("turn")[0]["calls"][0]["malformed"]) == (levels > 100)
    assert panel.records("result")[0]["error"] == "bad_arguments"


def test_a_server_whose_line_never_ends(capped, panel, model):
    capped.user.cli("server", "add", "box", "--", *UNRULY)
    until(lambda: any(tool["name"] == "box__wait" for tool in panel.request("profile.tools")["tools"]))
    model.script(call("box__wait", babbling=True), call("box__pid"), "It broke.")
    assert panel.say("Go")["status"] == "completed"
    assert [result["error"] for result in panel.records("result")] == ["outcome_unknown", None]


def test_a_message_from_an_agent(capped, panel):
    agent = Client(until(lambda: open_doors(capped.user.home))[0])
    with pytest.raises(ConnectionClosedError) as closed:
        agent.socket.send(itertools.repeat("x" * MIB, CAP_MIB))
        agent.receive()
    assert "1009" in str(closed.value) or not closed.value.rcvd
    agent.close()


@pytest.mark.parametrize("command", ["call app_snapshot -", "mcp"])
def test_endless_input_to_a_command(user, command):
    line = f'ulimit -d {CAP_MIB << 10}; cat /dev/zero | "$0" {command}'
    done = subprocess.run(["sh", "-c", line, user.command], env=user.env, capture_output=True, text=True, timeout=90)
    assert (done.returncode, done.stderr) == (1, "tabhand: too_large: A message may hold at most 64 MiB.\n")
