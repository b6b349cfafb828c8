"""The skill library, and imports into it."""

from tabhand_core.protocol.base import Method, Nothing, Role, Wire


class SkillEntry(Wire):
    name: str
    description: str
    built_in: bool
    overrides: bool = False  # the user's skill, in place of a built-in one
    fault: str = ""  # why it cannot be used


class SkillList(Wire):
    skills: list[SkillEntry]


class SkillName(Wire):
    name: str


class ImportId(Wire):
    id: str  # chosen by the panel; the import is dropped when that panel closes


class SkillUpload(ImportId):
    """One file of a folder, or the only one: a ZIP or a Markdown file. A piece with the last path adds to that file."""

    path: str
    data: str  # base64


class SkillPreview(Wire):
    name: str
    description: str
    body: str  # the start of it
    files: list[str]
    size: int
    replaces: bool  # the user already has one of this name


class ConfirmImport(ImportId):
    replace: bool = False


LIST_SKILLS = Method("skills.list", Nothing, SkillList, Role.PANEL)
REMOVE_SKILL = Method("skills.remove", SkillName, SkillList, Role.PANEL)
UPLOAD_SKILL = Method("skills.upload", SkillUpload, Nothing, Role.PANEL)
PREVIEW_SKILL = Method("skills.preview", ImportId, SkillPreview, Role.PANEL)
CONFIRM_SKILL = Method("skills.confirm", ConfirmImport, SkillList, Role.PANEL)
CANCEL_SKILL = Method("skills.cancel", ImportId, Nothing, Role.PANEL)
