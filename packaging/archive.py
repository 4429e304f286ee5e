#!/usr/bin/env python3
"""Builds assetdb, and makes the release archive for this machine. Prints the archive's path."""

import argparse
import json
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import licences

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent

# Where each of Cargo's products goes, under the names that any system gives them.
FOLDERS = {
    "assetdb": "bin",
    "assetdb.exe": "bin",
    "assetdb.dll": "bin",
    "assetdb.dll.lib": "lib",
    "assetdb.lib": "lib",
    "libassetdb.a": "lib",
    "libassetdb.dll.a": "lib",
    "libassetdb.dylib": "lib",
    "libassetdb.so": "lib",
}

COMPLETIONS = {
    "bash": "share/bash-completion/completions/assetdb",
    "elvish": "share/elvish/lib/assetdb.elv",
    "fish": "share/fish/vendor_completions.d/assetdb.fish",
    "powershell": "share/powershell/assetdb.ps1",
    "zsh": "share/zsh/site-functions/_assetdb",
}


def run(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def copy(source: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(source, folder))


def build(is_debug: bool) -> list[Path]:
    """Gives the command and the C libraries, wherever Cargo put them."""
    # With an example among the targets, the dependencies have the features that the tests built them with.
    options = ["--lib", "--bins", "--example", "editor"] if is_debug else ["--release"]
    messages = run("cargo", "build", *options, "--locked", "--message-format=json-render-diagnostics")
    files = [Path(name) for line in messages.splitlines() for name in json.loads(line).get("filenames", [])]
    return [file for file in files if file.name in FOLDERS]


def strip(file: Path, host: str) -> None:
    if host.endswith("-msvc") or file.name.endswith(".dll.a"):
        return  # MSVC keeps symbols in files of their own, and an import library holds no code.
    if "-apple-" not in host:
        run("strip", "--strip-debug" if file.suffix == ".a" else "--strip-unneeded", file)
    elif file.suffix == ".a":
        run("strip", "-S", file)
    else:
        run("strip", "-x", file)
        if file.suffix == ".dylib":
            # Otherwise programs would look for it in the folder where it was built.
            run("install_name_tool", "-id", f"@rpath/{file.name}", file)
        run("codesign", "--force", "--sign", "-", file)


def system_libraries() -> str:
    """What the static library needs beside it, as linker flags. The CMake file has the list."""
    targets = (PACKAGING / "assetdb-targets.cmake").read_text(encoding="utf-8")
    names = re.search(rf"set\(_assetdb_needs_{platform.system()} ([^)]*)\)", targets)
    if names is None:
        sys.exit(f"error: assetdb-targets.cmake lists no libraries for {platform.system()}")
    return " ".join(name if name.startswith("-") else f"-l{name}" for name in shlex.split(names[1]))


def add_build_files(stage: Path, version: str) -> None:
    def filled(template: str) -> str:
        text = (PACKAGING / f"{template}.in").read_text(encoding="utf-8")
        return text.replace("@VERSION@", version).replace("@SYSTEM_LIBRARIES@", system_libraries())

    cmake = stage / "lib/cmake/assetdb"
    copy(ROOT / "include/assetdb.h", stage / "include")
    copy(PACKAGING / "assetdb-config.cmake", cmake)
    copy(PACKAGING / "assetdb-targets.cmake", cmake)
    write(cmake / "assetdb-config-version.cmake", filled("assetdb-config-version.cmake"))
    write(stage / "lib/pkgconfig/assetdb.pc", filled("assetdb.pc"))


def add_help(stage: Path) -> None:
    command = stage / "bin/assetdb"
    for shell, path in COMPLETIONS.items():
        write(stage / path, run(command, "completions", shell))
    run(command, "man", stage / "share/man/man1")

    manual = stage / "share/doc/assetdb"
    for file in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"]:
        copy(ROOT / file, manual)
    for folder in ["docs", "examples", "include"]:
        shutil.copytree(ROOT / folder, manual / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))


def add_licences(stage: Path, crates: list[licences.Crate]) -> None:
    folder = stage / "share/licenses/assetdb"
    copy(ROOT / "LICENSE-APACHE", folder)
    copy(ROOT / "LICENSE-MIT", folder)
    write(folder / "THIRD-PARTY.txt", licences.report(crates))
    # Only rustup's toolchains have this file.
    standard_library = Path(run("rustc", "--print", "sysroot").strip(), "share/doc/rust/COPYRIGHT-library.html")
    if standard_library.exists():
        shutil.copy(standard_library, folder / "RUST-STANDARD-LIBRARY.html")
    else:
        print(f"warning: {standard_library} is missing, so the archive lacks those notices", file=sys.stderr)


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def compress(stage: Path, folder: Path, is_debug: bool) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    if platform.system() == "Windows":
        return Path(shutil.make_archive(str(folder / stage.name), "zip", stage.parent, stage.name))
    archive = folder / f"{stage.name}.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=0 if is_debug else 6) as tar:
        tar.add(stage, stage.name, filter=without_owner)
    return archive


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--debug", action="store_true", help="use the dev profile and no compression, for a test")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="the folder to write [default: target/dist]")
    arguments = parser.parse_args()

    host = run("rustc", "--print", "host-tuple").strip()
    products = build(arguments.debug)
    metadata = json.loads(run("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={host}"))
    version = next(package["version"] for package in metadata["packages"] if package["name"] == "assetdb")
    tree = run("cargo", "tree", "--locked", "--package=assetdb", "--edges=normal", "--prefix=none")

    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(scratch, f"assetdb-{version}-{host}{'-debug' if arguments.debug else ''}")
        for product in products:
            strip(copy(product, stage / FOLDERS[product.name]), host)
        add_build_files(stage, version)
        add_help(stage)
        add_licences(stage, licences.crates_in(tree, metadata["packages"]))
        folder = arguments.output or Path(metadata["target_directory"], "dist")
        print(compress(stage, folder.resolve(), arguments.debug).as_posix())


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, OSError, licences.NoTextError) as error:
        sys.exit(f"error: {error}")
