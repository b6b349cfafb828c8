from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tabhand_host.cli.output import json_option, print_json, print_rows
from tabhand_host.cli.terminal import is_interactive
from tabhand_host.home import Home
from tabhand_host.skills.importing import install, stage
from tabhand_host.skills.library import SkillLibrary


@click.group()
def command() -> None:
    """Your skills."""


@command.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--replace", is_flag=True, help="Replace your skill of the same name without asking.")
def add(source: Path, replace: bool) -> None:
    """Import a skill from a folder, a ZIP or a Markdown file."""
    library = SkillLibrary(Home.open())
    with TemporaryDirectory(dir=library.home.folder("scratch")) as scratch:
        preview = stage(source, Path(scratch), library)
        print_rows([("Name", preview.name), ("About", preview.description), ("Files", ", ".join(preview.files))], "")
        if preview.replaces and not replace and is_interactive():
            replace = click.confirm(f"Replace your skill {preview.name}?", abort=True, err=True)
        install(Path(scratch), preview.name, library, replace=replace)
    click.echo(f"Added {preview.name}.")


@command.command("list")
@json_option
def list_skills(as_json: bool) -> None:
    """Show the built-in skills and yours."""
    skills = SkillLibrary(Home.open()).entries()
    if as_json:
        print_json(skills)
    else:
        rows = ((s.name, "built in" if s.built_in else "yours", s.fault or s.description) for s in skills)
        print_rows(rows, "There are no skills.")


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove one of your skills."""
    SkillLibrary(Home.open()).remove(name)
