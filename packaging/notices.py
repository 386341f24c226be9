"""The licences of the software that the installers carry, as one text file."""

import json
import re
from collections.abc import Iterable
from importlib.metadata import Distribution
from pathlib import Path

FILE_NAME = "THIRD-PARTY-NOTICES.txt"

_OPENING = """\
BayesDesk is distributed with the software below. Each part keeps its own licence.

Qt and Qt for Python (PySide6 and Shiboken) are copyright The Qt Company Ltd. and others. They are
used, unmodified, under the GNU Lesser General Public License version 3, whose text follows with
that of the GNU General Public License, which it extends. They are separate shared libraries, in
the folders PySide6 and shiboken6: you may replace them with your own builds, and may
reverse-engineer BayesDesk to debug such a change. Their source is at
https://download.qt.io/official_releases/qt/ and
https://download.qt.io/official_releases/QtForPython/
Qt itself contains other work, such as FreeType, HarfBuzz, ICU, libjpeg-turbo, libpng and PCRE2,
whose notices are in that source and at https://doc.qt.io/qt-6/licenses-used-in-qt.html
"""


def section(title: str, files: Iterable[Path]) -> str:
    texts = [path.read_text(encoding="utf-8", errors="replace").strip() for path in files]
    return "\n\n".join([f"{'=' * 78}\n{title}\n{'=' * 78}", *texts]) + "\n"


def of_wheel(package: Distribution) -> str:
    about = package.metadata
    licence = about.get("License-Expression") or about.get("License", "")
    files = [
        Path(str(file.locate()))
        for file in package.files or ()
        if re.search(r"(?i)licen[cs]e|copying|notice", str(file)) and file.suffix != ".py"
    ]
    is_a_name = licence and "\n" not in licence  # some packages put the whole text there
    title = f"{package.name} {package.version}" + (f" ({licence})" if is_a_name else "")
    return section(title, sorted(path for path in files if path.is_file()))


def of_conda_package(environment: Path, name: str) -> str:
    (record,) = environment.glob(f"conda-meta/{name}-[0-9]*.json")
    about = json.loads(record.read_text(encoding="utf-8"))
    files = Path(about["extracted_package_dir"], "info", "licenses").rglob("*")
    texts = sorted(f for f in files if f.is_file() and f.suffix.upper() not in (".RTF", ".DOCX"))
    return section(f"{name} {about['version']} ({about['license']})", texts)


def joined(sections: Iterable[str], folder: Path = Path("/usr/share/common-licenses")) -> str:
    """`folder` holds the texts of the GNU licences, as Debian's does."""
    gnu = [folder / "LGPL-3", folder / "GPL-3"]
    return "\n".join([_OPENING, section("The GNU licences that cover Qt", gnu), *sections])
