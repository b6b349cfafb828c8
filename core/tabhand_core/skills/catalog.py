import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path


@dataclass(frozen=True)
class SkillInfo:
    name: str
    description: str
    folder: Path
    built_in: bool = False


def is_visible(name: str, visible: Sequence[str], deny: Sequence[str]) -> bool:
    return any(fnmatchcase(name, rule) for rule in visible) and not any(fnmatchcase(name, rule) for rule in deny)


def expand_macros(text: str, macros: Mapping[str, str]) -> str:
    """Replaces `{{date}}` and its like in one pass, and leaves unknown ones as they are."""
    return re.sub(r"\{\{\s*(\w+)\s*\}\}", lambda found: macros.get(found[1], found[0]), text)
