import click
import trio

from tabhand_host.cli.terminal import browser_options


@click.command()
@browser_options
def command(launch: bool, browser: str) -> None:
    """Serve the page and workspace tools over MCP on stdio."""
    from tabhand_host.cli.mcp_server import serve_tools

    trio.run(serve_tools, launch, browser)
