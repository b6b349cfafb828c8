import base64
import json
import mimetypes
import sys
import tempfile

import click
import trio

from tabhand_core.failure import Failure
from tabhand_core.permissions.cards import visible
from tabhand_core.protocol.tools import CALL_TOOL, AgentCall, ToolOutput
from tabhand_host.cli.terminal import browser_options, is_interactive, reach, terminal_router
from tabhand_host.home import Home
from tabhand_host.transport.framing import MOST_MESSAGE_BYTES, too_large


@click.command()
@click.argument("tool")
@click.argument("arguments", metavar="[JSON]", default="{}")
@browser_options
def command(tool: str, arguments: str, launch: bool, browser: str) -> None:
    """Call one tool. Successive calls share their tab and refs.

    JSON holds the arguments; `-` reads them from stdin. An image is saved, and its path printed.
    """
    try:
        parsed = json.loads(_read_stdin() if arguments == "-" else arguments)
        json.dumps(parsed, ensure_ascii=False, allow_nan=False).encode()  # Python reads more than can be sent
        call = AgentCall(name=tool, arguments=parsed, shared=True, interactive=is_interactive())
    except (ValueError, RecursionError) as error:
        cause = f" ({error})" if isinstance(error, json.JSONDecodeError) else ""
        raise Failure(
            "bad_arguments", f'The arguments must be a JSON object, such as {{"all": true}}{cause}.'
        ) from None

    async def run() -> ToolOutput:
        async with reach(terminal_router(), launch=launch, browser=browser) as host:
            return await host.call(CALL_TOOL, call)

    output = trio.run(run)
    click.echo(visible(output.text) if sys.stdout.isatty() else output.text)
    for image in output.images:
        suffix, folder = mimetypes.guess_extension(image.media_type), Home.open().folder("captures")
        with tempfile.NamedTemporaryFile(suffix=suffix, prefix="capture-", dir=folder, delete=False) as file:
            file.write(base64.b64decode(image.data))
        click.echo(f"file: {file.name}")
    sys.exit(1 if output.error else 0)


def _read_stdin() -> bytes:
    if len(data := sys.stdin.buffer.read(MOST_MESSAGE_BYTES + 1)) > MOST_MESSAGE_BYTES:
        raise too_large()
    return data
