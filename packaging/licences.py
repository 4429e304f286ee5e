"""Gathers the licence texts of crates, and of the C and C++ code that they bundle, from their sources.

Whether a licence is acceptable is for .ci/checks/licences.sh to say.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PACKAGING = Path(__file__).resolve().parent

# Some crates are published with only the name of their licence.
STANDARD_TEXTS = {
    "Apache-2.0": PACKAGING.parent / "LICENSE-APACHE",
    "BSD-3-Clause": PACKAGING / "licences/BSD-3-Clause.txt",
    "MIT": PACKAGING / "licences/MIT.txt",
}

LICENCE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
NOT_TEXT = {".cfg", ".rs"}
NOT_LINKED = {"demo", "examples", "gtests", "test", "tests"}
C_SOURCES = {".c", ".cc", ".cpp", ".h", ".hpp", ".inl", ".ispc"}
C_COMMENT = re.compile(r"/\*.*?\*/|(?://[^\n]*\n)+", re.DOTALL)
GRANTS = [
    "Permission is hereby granted",
    "Permission to use, copy",
    "Redistribution and use",
    "Licensed under the Apache",
]

PREFACE = """\
assetdb is built from the Rust standard library (MIT OR Apache-2.0) and the crates below, unchanged.
The source of each is at the address beside it. The numbers refer to the texts that follow the list.
A standard text applies with the crate's authors as its copyright holders. SQLite is in the public domain.
"""


class NoTextError(Exception):
    """A crate has no licence text of its own, and no standard one serves."""


@dataclass
class Crate:
    name: str
    version: str
    licence: str
    authors: list[str]
    folder: Path


def crates_in(tree: str, packages: list[dict[str, Any]]) -> list[Crate]:
    """Other people's crates in the output of `cargo tree`, as `cargo metadata` describes them."""
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    return [
        Crate(
            name=package["name"],
            version=package["version"],
            licence=package["license"] or "",
            authors=package["authors"] or [f"the {package['name']} developers"],
            folder=Path(package["manifest_path"]).parent,
        )
        for package in packages
        if package["source"] and (package["name"], f"v{package['version']}") in used
    ]


def read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


def is_licence(file: Path) -> bool:
    is_named = LICENCE_FILE.match(file.name) or file.parent.name == "LICENSES"
    return bool(is_named) and file.suffix not in NOT_TEXT


def standard_names(licence: str) -> list[str] | None:
    """The standard texts that meet an SPDX expression, or None if it needs another."""
    chosen = []
    for term in licence.split(" AND "):
        choices = [name for name in re.split(" OR |/", term.strip("()")) if name in STANDARD_TEXTS]
        if not choices:
            return None
        chosen.append(choices[0])
    return chosen


def texts_of(crate: Crate) -> Iterator[tuple[str, str]]:
    """Each text, after where it is from."""
    paths = sorted(file.relative_to(crate.folder) for file in crate.folder.rglob("*") if file.is_file())
    paths = [path for path in paths if NOT_LINKED.isdisjoint(path.parts)]
    for path in paths:
        origin = f"{crate.name}/{path.as_posix()}"
        if is_licence(path):
            yield origin, read(crate.folder / path)
        elif path.suffix in C_SOURCES:
            for comment in C_COMMENT.findall(read(crate.folder / path)):
                if any(grant in comment for grant in GRANTS):
                    yield origin, comment

    has_own_text = any(is_licence(path) and len(path.parts) == 1 for path in paths)
    names = standard_names(crate.licence)
    if names is None and not has_own_text:
        raise NoTextError(f"{crate.name} has no text for `{crate.licence}`; add one to STANDARD_TEXTS")
    # Where several licences apply, the crate's files may be for its bundled code alone.
    if names and (not has_own_text or len(names) > 1):
        for name in names:
            yield f"The standard text of {name}", read(STANDARD_TEXTS[name])


def report(crates: list[Crate]) -> str:
    """A list of the crates, then each text once."""
    entries = []
    sections: list[str] = []
    numbers: dict[str, int] = {}
    for crate in crates:
        cited = set()
        for origin, text in texts_of(crate):
            words = " ".join(text.split())
            if words not in numbers:
                numbers[words] = len(sections) + 1
                sections.append(f"{'=' * 79}\n[{numbers[words]}] {origin}\n\n{text.rstrip()}\n")
            cited.add(numbers[words])
        entries.append(
            f"{crate.name} {crate.version}: {crate.licence}\n"
            f"    By {', '.join(crate.authors)}\n"
            f"    https://crates.io/crates/{crate.name}/{crate.version}\n"
            f"    Texts: {', '.join(map(str, sorted(cited)))}\n"
        )
    return "\n".join([PREFACE, *entries, *sections])
