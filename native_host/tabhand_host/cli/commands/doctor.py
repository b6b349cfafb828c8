import json
import sys
from dataclasses import asdict

import click
import trio

from tabhand_host.home import Home
from tabhand_host.install.doctor import Finding, examine
from tabhand_host.install.machine import Machine

_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print a list of objects with state, layer and text.")
def command(as_json: bool) -> None:
    """Start the host as a browser would, check models and servers, and name what fails."""
    findings: list[Finding] = []

    async def report() -> None:
        async for finding in examine(Home.open(), Machine.here()):
            findings.append(finding)
            if not as_json:
                state = click.style(f"{finding.state:5}", fg=_COLOURS[finding.state])
                click.echo(f"{state}  {finding.layer:12}  {finding.text}")

    trio.run(report)
    broken = dict.fromkeys(finding.layer for finding in findings if finding.state == "fault")
    if as_json:
        click.echo(json.dumps([asdict(finding) for finding in findings], indent=2))
    else:
        click.echo(f"\nFaults in: {', '.join(broken)}." if broken else "\nNo faults found.")
    sys.exit(1 if broken else 0)
