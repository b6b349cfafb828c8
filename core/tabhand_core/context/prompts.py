"""Fills in the prompts, which are the Markdown files in this folder."""

from collections.abc import Sequence
from datetime import date
from functools import cache
from importlib.resources import files
from string import Template

from tabhand_core.skills.catalog import SkillInfo


@cache
def _template(name: str) -> Template:
    return Template(files("tabhand_core.context").joinpath(name).read_text("utf-8").strip())


def system_prompt(today: date, skills: Sequence[SkillInfo], instructions: str, *, read_only: bool) -> str:
    """It holds nothing that changes within a day, so that a provider's cache of it lasts."""
    sections = [_template("system.md").substitute(date=f"{today:%A} {today}")]
    if skills:
        listed = "\n".join(f"- {skill.name}: {' '.join(skill.description.split())}" for skill in skills)
        sections.append(f"Skills: read skills/NAME/SKILL.md when the user writes /NAME or a hard job fits.\n{listed}")
    if read_only:
        sections.append("This chat is read-only: you may read, scroll and follow links, and change nothing.")
    if instructions.strip():
        sections.append(f"The user's standing instructions\n{instructions.strip()}")
    return "\n\n".join(sections)


def compaction_prompt(words: int) -> str:
    return _template("compaction.md").substitute(words=words)
