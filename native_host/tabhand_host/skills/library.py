"""The built-in skills and the user's own."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from tabhand_core.failure import Failure
from tabhand_core.protocol.skills import SkillEntry
from tabhand_core.skills.catalog import SkillInfo, is_visible
from tabhand_host.home import BUNDLE, Home
from tabhand_host.skills.skill_file import FILE_NAME, read_skill_file

BUILT_IN = BUNDLE / "default/skills"


@dataclass(frozen=True)
class SkillLibrary:
    home: Home

    @property
    def folder(self) -> Path:
        return self.home.folder("skills")

    def entries(self) -> list[SkillEntry]:
        built_in = {entry.name: entry for entry in _scan(BUILT_IN)}
        own = {
            entry.name: entry.model_copy(update={"overrides": entry.name in built_in}) for entry in _scan(self.folder)
        }
        return [entry for _, entry in sorted((built_in | own).items())]

    def visible(self, visible: Sequence[str], deny: Sequence[str]) -> list[SkillInfo]:
        return [
            SkillInfo(e.name, e.description, (BUILT_IN if e.built_in else self.folder) / e.name, e.built_in)
            for e in self.entries()
            if not e.fault and is_visible(e.name, visible, deny)
        ]

    def remove(self, name: str) -> None:
        entry = next((entry for entry in self.entries() if entry.name == name), None)
        if not entry:
            raise Failure("no_skill", f"There is no skill named {name!r}. `tabhand skill list` shows them.")
        if entry.built_in:
            raise Failure("built_in", f"{name} is built in. Untick it in the settings to hide it.")
        if (folder := self.folder / name).is_symlink():
            folder.unlink()
        else:
            shutil.rmtree(folder)


def _scan(root: Path) -> list[SkillEntry]:
    return [_entry(file, file.stat().st_mtime_ns, root == BUILT_IN) for file in root.glob(f"*/{FILE_NAME}")]


@lru_cache(maxsize=1024)
def _entry(file: Path, changed: int, built_in: bool) -> SkillEntry:
    try:
        return SkillEntry(name=file.parent.name, description=read_skill_file(file).description, built_in=built_in)
    except Failure as failure:
        return SkillEntry(name=file.parent.name, description="", built_in=built_in, fault=failure.message)
