"""Builds the extension for each browser family, and gathers what the wheel carries in `tabhand_host/bundle`."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "extension"
BUNDLE = ROOT / "native_host/tabhand_host/bundle"
FAMILIES = ("chromium", "firefox")


def build() -> None:
    sys.path[:0] = [str(ROOT / folder) for folder in ("core", "native_host", "scripts")]  # not installed yet
    from protocol_types import generate

    from tabhand_host import VERSION

    (SOURCE / "src/protocol.generated.ts").write_text(generate(), encoding="utf-8")
    _install_packages()
    shutil.rmtree(BUNDLE, ignore_errors=True)
    common = BUNDLE / FAMILIES[0]
    shutil.copytree(SOURCE / "static", common)
    # Each `NAME.script.ts` becomes a classic script, and each `NAME.module.tsx` a module that may load chunks later.
    _bundle("*.script.ts", common, "--format=iife")
    _bundle("*.module.ts*", common, "--format=esm", "--splitting", "--chunk-names=chunks/[name]-[hash]")
    _write_locales(common)
    shutil.copytree(common, BUNDLE / FAMILIES[1])
    for family in FAMILIES:
        _write_json(BUNDLE / family / "manifest.json", _manifest(family, VERSION))
    shutil.copy(ROOT / "manifest/native_host.json", BUNDLE)
    shutil.copytree(ROOT / "default", BUNDLE / "default")


def _node_tool(name: str, folder: Path | None = None) -> str:
    return shutil.which(name, path=folder) or sys.exit(f"Building Tabhand needs Node 20 or newer: {name} is missing.")


def _install_packages() -> None:
    installed = SOURCE / "node_modules/.package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < (SOURCE / "package-lock.json").stat().st_mtime:
        subprocess.run([_node_tool("npm"), "ci", "--no-audit", "--no-fund", "--loglevel=error"], cwd=SOURCE, check=True)


def _bundle(pattern: str, out: Path, *flags: str) -> None:
    entries = [f"{file.name.partition('.')[0]}={file}" for file in sorted((SOURCE / "src").rglob(pattern))]
    if entries:
        esbuild = _node_tool("esbuild", SOURCE / "node_modules/.bin")
        usual = ["--bundle", "--minify", "--target=es2023", "--log-level=warning", f"--outdir={out}"]
        subprocess.run([esbuild, *entries, *usual, *flags], cwd=SOURCE, check=True)


def _write_locales(out: Path) -> None:
    """Each file in `locales/` maps a key to its text in every language."""
    languages: dict[str, dict[str, dict[str, str]]] = {}
    for file in sorted((SOURCE / "locales").glob("*.json")):
        for key, texts in json.loads(file.read_bytes()).items():
            for language, text in texts.items():
                languages.setdefault(language, {})[key] = {"message": text}
    for language, messages in languages.items():
        _write_json(out / "_locales" / language / "messages.json", messages)


def _manifest(family: str, version: str) -> dict[str, Any]:
    """The common part, with the family's lists appended and its other keys in place."""
    source = json.loads((ROOT / "manifest/extension.json").read_bytes())
    manifest: dict[str, Any] = source["common"] | {"version": version}
    for key, value in source[family].items():
        manifest[key] = manifest.get(key, []) + value if isinstance(value, list) else value
    return manifest


def _write_json(file: Path, value: object) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(value, ensure_ascii=False, indent=1), encoding="utf-8")


if __name__ == "__main__":
    build()
