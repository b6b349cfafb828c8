"""Reads a SKILL.md in the Agent Skills form: YAML front matter with a name and a description, then Markdown."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from tabhand_core.failure import Failure

FILE_NAME = "SKILL.md"
MOST_DESCRIPTION_CHARS = 1_024
MOST_FRONT_MATTER_CHARS = 20_000
_NAME = re.compile(r"(?=.{1,64}$)[^\W_]+(?:[-_][^\W_]+)*")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)---[ \t]*(?:\n|$)", re.DOTALL)


@dataclass(frozen=True)
class SkillFile:
    name: str
    description: str
    body: str


def read_skill_file(file: Path) -> SkillFile:
    import yaml

    try:
        text = unicodedata.normalize("NFC", file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise _bad("is not UTF-8 text. Save it as UTF-8") from None
    except OSError as error:
        raise _bad(f"cannot be read: {error.strerror}") from None
    if not (front := _FRONT_MATTER.match(text[:MOST_FRONT_MATTER_CHARS])):
        raise _bad("must start with `name:` and `description:` between two lines of `---`")
    try:
        fields = yaml.load(front[1], yaml.BaseLoader)  # builds only strings, so a name such as 2024 stays text
    except (yaml.YAMLError, RecursionError) as error:
        where = f" at line {mark.line + 2}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise _bad(f"has front matter that is not YAML{where}. Put a value that holds a colon in quotes") from None
    name, description = (fields.get(key) if isinstance(fields, dict) else None for key in ("name", "description"))
    if not isinstance(name, str) or not _NAME.fullmatch(name := "-".join(name.lower().split())):
        raise _bad("needs a `name` of up to 64 letters, digits and hyphens")
    if not isinstance(description, str) or not 0 < len(description.strip()) <= MOST_DESCRIPTION_CHARS:
        raise _bad(f"needs a `description` of up to {MOST_DESCRIPTION_CHARS:,} characters")
    return SkillFile(name, " ".join(description.split()), text[front.end() :].strip())


def _bad(reason: str) -> Failure:
    return Failure("bad_skill", f"{FILE_NAME} {reason}.")
