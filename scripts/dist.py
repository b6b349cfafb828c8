"""Builds what is published into `dist/`, or the given folder: the source archive, the wheel, and each store's ZIP."""

import json
import subprocess
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from tabhand_host import VERSION
from tabhand_host.home import BUNDLE
from tabhand_host.install.browsers import FAMILIES

ROOT = Path(__file__).resolve().parent.parent


def write_store_zip(extension: Path, archive: Path) -> None:
    """The same bytes for the same files, so that a store's reviewer can rebuild it."""
    with ZipFile(archive, "w") as zipped:
        for file in sorted(filter(Path.is_file, extension.rglob("*"))):
            name, content = file.relative_to(extension).as_posix(), file.read_bytes()
            if name == "manifest.json":
                manifest = json.loads(content)
                manifest.pop("key", None)  # it fixes an unpacked copy's id; a store signs with its own
                content = json.dumps(manifest, ensure_ascii=False, indent=1).encode()
            entry = ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            zipped.writestr(entry, content, ZIP_DEFLATED)


def main() -> None:
    out = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist"
    # The wheel is built from the source archive, which shows that the archive is whole.
    subprocess.run([sys.executable, "-m", "build", "--outdir", out, ROOT], check=True)
    for family in FAMILIES:
        write_store_zip(BUNDLE / family, out / f"tabhand-{VERSION}-{family}.zip")
    print(*sorted(out.iterdir()), sep="\n")


if __name__ == "__main__":
    main()
