"""Turns an installation into the portable archive. scripts/bundle calls this.

    archive.py STAGED CONDA_PREFIX DEBIAN_LIBRARIES OUTPUT_FOLDER

Each library is copied in under a name of Sonde's own, and found relative to what needs it. So no
variable is set for them, the host's copies cannot take their place, and they cannot take the place
of those that the host's MPI needs.
"""
import json
import platform
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NEWEST_GLIBC = (2, 28)
MOST_BYTES = 15_000_000
OF_GLIBC = re.compile(r"(lib(c|m|dl|pthread|rt|resolv|util)|ld-linux.*)\.so\.\d")
FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
# It is linked statically.
DEMANGLER = Path(f"/usr/lib/{platform.machine()}-linux-gnu/libiberty.a")


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def list_needed(path: Path) -> list[str]:
    return [name for name in run("patchelf", "--print-needed", path).split()
            if not OF_GLIBC.fullmatch(name)]


def name_privately(name: str) -> str:
    return "libsonde-with-" + name.removeprefix("lib")


def copy_libraries(top: Path, sources: list[Path]) -> list[Path]:
    """Returns the originals."""
    folder, originals = top / "lib/sonde", []
    left = [path for path in top.rglob("*") if path.is_file() and is_elf(path)]
    while left:
        path = left.pop()
        run("strip", "--strip-unneeded", path)
        run("patchelf", "--set-rpath", "", path)  # This also blots the old one out.
        run("patchelf", "--remove-rpath", path)
        if path.name.startswith(name_privately("")):
            run("patchelf", "--set-soname", path.name, path)
        for name in list_needed(path):
            copy = folder / name_privately(name)
            if not copy.exists():
                originals.append(next(source / name for source in sources if (source / name).exists()))
                left.append(Path(shutil.copyfile(originals[-1], copy)))
            run("patchelf", "--replace-needed", name, copy.name, path)
        if list_needed(path):
            # With a RUNPATH, the unwinder's module would miss the C library of a program that names
            # its own in an RPATH.
            run("patchelf", "--force-rpath", "--set-rpath",
                "$ORIGIN" if path.parent == folder else "$ORIGIN/../lib/sonde", path)
    return originals


def copy_licences(originals: list[Path], prefix: Path, folder: Path) -> None:
    packages = [json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json")]
    owners = {prefix / name: package for package in packages for name in package["files"]}
    lines = set()
    for original in originals:
        if package := owners.get(original.resolve()):
            name = package["name"]
            lines.add(f"{name} {package['version']}: {package['license']}. "
                      f"Built by conda-forge as {package['fn']}")
            shutil.copytree(find_licences(package, packages), folder / name, dirs_exist_ok=True,
                            ignore_dangling_symlinks=True)
        else:
            name = run("dpkg", "--search", original.resolve()).split(":")[0]
            lines.add(f"{name} {run('dpkg-query', '-W', '-f', '${Version}', name)}. Built by Debian")
            (folder / name).mkdir(exist_ok=True)
            shutil.copy(f"/usr/share/doc/{name}/copyright", folder / name)
    # Debian's files refer to these.
    for name in "GPL-2", "GPL-3", "LGPL-2", "LGPL-2.1", "LGPL-3":
        shutil.copy(Path("/usr/share/common-licenses", name), folder)
    (folder / "README").write_text(
        "Beside Sonde, this archive holds parts of these packages. Each one's licence is here or in\n"
        "the folder of its name, and its builder keeps its source. The libraries differ from the\n"
        "builder's only in their names and search paths, and in being stripped. NVIDIA's is\n"
        "unchanged.\n\n"
        + "".join(f"{line}\n" for line in sorted(lines)))


def find_licences(package: dict[str, str], packages: list[dict[str, str]]) -> Path:
    """A library that is split off from a package may have left its licence with that."""
    relatives = [other for other in packages if other["version"] == package["version"]
                 and other["name"].removeprefix("lib") in package["name"]]
    folders = [Path(other["extracted_package_dir"], "info/licenses") for other in [package, *relatives]]
    found = [folder for folder in folders if folder.is_dir()]
    if not found:
        sys.exit(f"{package['name']} has come without its licence")
    return found[0]


def check_glibc(top: Path) -> None:
    for path in top.rglob("*"):
        if path.is_file() and is_elf(path):
            for version in re.findall(r"Name: GLIBC_(\S+)", run("readelf", "--version-info", path)):
                if not version[0].isdigit() or tuple(map(int, version.split("."))) > NEWEST_GLIBC:
                    sys.exit(f"{path.name} needs GLIBC_{version}")


def open_to_all(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mode = 0o755 if member.isdir() or member.mode & 0o100 else 0o644
    return member


def main(top: Path, prefix: Path, debian: Path, output: Path) -> None:
    originals = copy_libraries(top, [prefix / "lib", debian])
    cupti = next(prefix.glob("targets/*/lib/libcupti.so.[0-9][0-9]"))
    for file, place in ((cupti, "lib/sonde/cuda"), (FONT, "share/sonde/fonts"),
                        (ROOT / "packaging/fonts.conf", "share/sonde/fonts"), (ROOT / "LICENSE", "."),
                        (ROOT / "README.md", "."), (ROOT / "CHANGELOG.md", ".")):
        (top / place).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, top / place)
    shutil.copytree(ROOT / "docs", top / "docs")
    (top / "licenses").mkdir()
    copy_licences([*originals, cupti, FONT, DEMANGLER], prefix, top / "licenses")
    check_glibc(top)

    name = f"sonde-{run(top / 'bin/sonde', '--version').split()[1]}-{platform.machine()}"
    output.mkdir(parents=True, exist_ok=True)
    archive = output / f"{name}.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=7) as packed:
        packed.add(top, name, filter=open_to_all)
    if archive.stat().st_size > MOST_BYTES:
        sys.exit(f"{archive} has grown to {archive.stat().st_size} bytes")
    print(archive)


if __name__ == "__main__":
    main(*(Path(word).absolute() for word in sys.argv[1:]))
