import sys

import click
import trio

from tabhand_core.permissions.cards import visible
from tabhand_host.cli.output import json_option, print_json
from tabhand_host.home import Home
from tabhand_host.install.doctor import Finding, examine
from tabhand_host.install.machine import Machine

_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Start the host as a browser would, check models and servers, and name what fails."""
    findings: list[Finding] = []

    async def report() -> None:
        async for finding in examine(Home.open(), Machine.here()):
            findings.append(finding)
            if not as_json:
                state = click.style(f"{finding.state:5}", fg=_COLOURS[finding.state])
                click.echo(f"{state}  {finding.layer:12}  {visible(finding.text)}")

    trio.run(report)
    broken = dict.fromkeys(finding.layer for finding in findings if finding.state == "fault")
    if as_json:
        print_json(findings)
    else:
        click.echo(f"\nFaults in: {', '.join(broken)}." if broken else "\nNo faults found.")
    sys.exit(1 if broken else 0)
