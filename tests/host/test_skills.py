import json
import unicodedata
import zipfile

import pytest

from tabhand_core.failure import Failure
from tabhand_host.home import Home
from tabhand_host.skills.importing import install, stage
from tabhand_host.skills.library import SkillLibrary

CLEAN = "---\nname: résumé\ndescription: Écrire un résumé\n---\n\n# Étapes\nUn, deux.\n"


@pytest.fixture
def library(tmp_path):
    return SkillLibrary(Home(tmp_path))


@pytest.fixture
def add(library, tmp_path_factory):
    def add(source, replace=False):
        scratch = tmp_path_factory.mktemp("scratch")
        preview = stage(source, scratch, library)
        install(scratch, preview.name, library, replace=replace)
        return preview

    return add


def zipped(folder, members):
    with zipfile.ZipFile(folder / "skill.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return folder / "skill.zip"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        unicodedata.normalize("NFD", CLEAN),
        "\n" + CLEAN.replace("---\n", "--- \n").rstrip(),
        CLEAN.replace("description: Écrire un résumé", "description: >\n  Écrire un\n  résumé"),
    ],
)
def test_a_skill_as_people_save_it_reads_like_a_clean_one(add, tmp_path, saved):
    (tmp_path / "any.md").write_bytes(saved.encode())
    preview = add(tmp_path / "any.md")
    assert (preview.name, preview.description, preview.body) == ("résumé", "Écrire un résumé", "# Étapes\nUn, deux.")


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"SKILL.md": CLEAN.encode("cp1252")}, "not UTF-8"),
        ({"SKILL.md": "# Title"}, "must start with"),
        ({"SKILL.md": CLEAN.replace("Écrire", "Use: when")}, "line 3"),
        ({"SKILL.md": CLEAN.replace("name: résumé", "name: ../up")}, "needs a `name`"),
        ({"README.md": CLEAN}, "no SKILL.md"),
        ({"a/SKILL.md": CLEAN, "b/SKILL.md": CLEAN}, "one at a time"),
        *(
            ({"SKILL.md": CLEAN, name: ""}, "leaves the skill's folder")
            for name in ("../x", "/x", "a\\..\\..\\x", "C:x")
        ),
        ({"SKILL.md": CLEAN, **{str(number): "" for number in range(1000)}}, "1,000 files"),
        ({"SKILL.md": CLEAN, "big": bytes((16 << 20) + 1)}, "16 MiB"),
    ],
)
def test_a_refused_import_names_the_cause_and_leaves_nothing(add, library, tmp_path, members, cause):
    with pytest.raises(Failure, match=cause):
        add(zipped(tmp_path, members))
    assert not list(library.folder.iterdir())


def test_a_folder_is_refused_for_a_link_or_its_total_size(add, tmp_path):
    (folder := tmp_path / "source").mkdir()
    (folder / "SKILL.md").write_text(CLEAN)
    (folder / "link").symlink_to(tmp_path)
    with pytest.raises(Failure, match="is a link"):
        add(folder)
    (folder / "link").unlink()
    for number in range(16):
        with (folder / str(number)).open("wb") as sparse:
            sparse.truncate(16 << 20)
    with pytest.raises(Failure, match="256 MiB"):
        add(folder)


def test_the_users_skill_overrides_and_is_replaced_only_when_asked(add, library, tmp_path):
    own = {"top/SKILL.md": CLEAN.replace("name: résumé", "name: forms"), "top/old.md": "", "__MACOSX/top/._x": ""}
    assert add(zipped(tmp_path, own)).files == ["SKILL.md", "old.md"]
    assert [skill.built_in for skill in library.visible(["forms"], [])] == [False]
    del own["top/old.md"]
    with pytest.raises(Failure, match="skill_exists"):
        add(zipped(tmp_path, own))
    assert add(zipped(tmp_path, own), replace=True).replaces
    assert [file.name for file in (library.folder / "forms").iterdir()] == ["SKILL.md"]
    library.remove("forms")
    assert [skill.built_in for skill in library.visible(["forms"], [])] == [True]
    assert not library.visible(["forms"], ["forms"])


def test_a_zip_from_macos_or_powershell_keeps_its_names(add, tmp_path):
    name = unicodedata.normalize("NFD", "modèle").encode()
    archive = zipped(tmp_path, {"top\\": "", "top\\SKILL.md": CLEAN, "top\\in\\": "", "top\\in\\########.md": ""})
    plain = archive.read_bytes()
    archive.write_bytes(plain.replace(b"########", name))  # without the mark that says UTF-8
    assert add(archive).files == ["SKILL.md", "in/modèle.md"]
    for content, cause in [(plain.replace(b"########", b"\x8a" * 8), "not UTF-8"), (plain[:-30], "ZIP cannot be read")]:
        archive.write_bytes(content)
        with pytest.raises(Failure, match=cause):
            add(archive)


def test_an_unreadable_skill_costs_only_itself(library):
    (library.folder / "odd/SKILL.md").mkdir(parents=True)
    assert [skill.name for skill in library.entries() if "cannot be read" in skill.fault] == ["odd"]
    assert [skill.name for skill in library.visible(["odd", "forms"], [])] == ["forms"]


def test_the_command_lists_only_sound_built_in_skills(user):
    skills = json.loads(user.cli("skill", "list", "--json").stdout)
    assert {"forms", "research", "test-web-app", "tabhand-settings"} <= {skill["name"] for skill in skills}
    assert not any(skill["fault"] for skill in skills)
