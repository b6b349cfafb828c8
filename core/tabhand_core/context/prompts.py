"""Fills in the prompts, which are the Markdown files in this folder."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from functools import cache
from importlib.resources import files
from string import Template

from tabhand_core.skills.catalog import SkillInfo

_TOOL_NAME = re.compile(r"\b[a-z]+(?:_[a-z]+)+\b")


@cache
def _template(name: str) -> Template:
    return Template(files("tabhand_core.context").joinpath(name).read_text("utf-8").strip())


def system_prompt(
    today: date, skills: Sequence[SkillInfo], instructions: str, tools: Collection[str], *, read_only: bool
) -> str:
    """It holds nothing that changes within a day, so that a provider's cache of it lasts.

    A rule that names a tool is left out when that tool is off.
    """
    rules = _template("system.md").substitute(date=f"{today:%A} {today}").splitlines()
    sections = ["\n".join(rule for rule in rules if all(name in tools for name in _TOOL_NAME.findall(rule)))]
    if skills and "workspace_read_file" in tools:
        listed = "\n".join(f"- {skill.name}: {' '.join(skill.description.split())}" for skill in skills)
        sections.append(f"Skills: read skills/NAME/SKILL.md when the user writes /NAME or a hard job fits.\n{listed}")
    if read_only:
        sections.append("This chat is read-only: you may read, scroll and follow links, and change nothing.")
    if instructions.strip():
        sections.append(f"The user's standing instructions\n{instructions.strip()}")
    return "\n\n".join(sections)


def compaction_prompt(words: int) -> str:
    return _template("compaction.md").substitute(words=words)
