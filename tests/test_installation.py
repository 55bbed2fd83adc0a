"""What an installation holds beside the programs: desktop files, help, and the sandbox's route."""
import re
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from driver import ROOT, Trial, need, wait_for
from screen import Window

APP = "org.sonde.Sonde"


def test_desktop_files_are_valid(trial: Trial) -> None:
    need("desktop-file-validate", "appstreamcli", "rsvg-convert")
    share = trial.prefix / "share"
    assert trial.must("desktop-file-validate", share / f"applications/{APP}.desktop").stdout == ""
    trial.must("appstreamcli", "validate", "--no-net", share / f"metainfo/{APP}.metainfo.xml")
    for icon in (f"scalable/apps/{APP}.svg", f"symbolic/apps/{APP}-symbolic.svg"):
        trial.must("rsvg-convert", "--output", "icon.png", share / "icons/hicolor" / icon)
        header = (trial.folder / "icon.png").read_bytes()
        assert header[16:20] == header[20:24], "an icon is square"


def test_packages_have_the_version_of_the_command(trial: Trial) -> None:
    version = trial.sonde("--version").stdout.split()[1]
    release = ElementTree.parse(trial.prefix / f"share/metainfo/{APP}.metainfo.xml").find("*/release")
    assert release is not None and release.get("version") == version
    assert (ROOT / "debian/changelog").read_text().startswith(f"sonde ({version})")


def test_file_manager_opens_runs_and_nothing_else(trial: Trial) -> None:
    need("gio", "update-mime-database", "update-desktop-database")
    for part in ("applications", "mime"):
        shutil.copytree(trial.prefix / "share" / part, trial.folder / ".local/share" / part)
    trial.shell("""update-mime-database .local/share/mime
                   update-desktop-database .local/share/applications
                   printf '#!/bin/sh\\necho "$1" >opened\\n' >sonde-gui; chmod +x sonde-gui
                   echo '<?xml version="1.0"?><HPCToolkitExperiment/>' >experiment.xml
                   echo '<?xml version="1.0"?><other/>' >other.xml; echo other >meta.db""")
    trial.environment["PATH"] += f":{trial.folder}"
    trial.record("true")

    def is_ours(path: Path) -> bool:
        kind = trial.must("gio", "info", "-a", "standard::content-type", path).stdout.split()[-1]
        return APP in trial.run("gio", "mime", kind).stdout.partition("\n")[0]
    ours = [trial.run_folder / "meta.db", next(trial.run_folder.glob("measurements/*.samples")),
            trial.folder / "experiment.xml"]
    others = [trial.folder / "other.xml", trial.folder / "meta.db", trial.folder]
    assert [path for path in ours + others if is_ours(path)] == ours
    trial.must("gio", "open", ours[0])
    opened = trial.folder / "opened"
    wait_for(lambda: opened.exists() and opened.read_text() == f"{ours[0]}\n", "the window's start")


def options_in_help(trial: Trial) -> dict[str, list[str]]:
    commands = re.findall(r"(?m)^  ([a-z]+)  ", trial.sonde("--help").stdout)
    assert {"record", "report"} < set(commands)
    return {name: re.findall(r"(?m)^  (?:-\w, )?(--[a-z-]+)", trial.sonde(name, "--help").stdout)
            for name in commands}


def test_man_page_holds_all_of_the_help(trial: Trial) -> None:
    need("groff")
    page = trial.prefix / "share/man/man1/sonde.1"
    done = trial.must("groff", "-man", "-ww", "-Tutf8", "-P-cbou", page)
    assert done.stderr == ""
    for name in options_in_help(trial):
        section = re.split(r"(?m)^\w", done.stdout.partition(f"\n{name.upper()}\n")[2])[0]
        printed = re.sub(r"(?m)^(Usage|.*Options):$", "", trial.sonde(name, "--help").stdout)
        assert sorted(printed.replace("…", "...").split()) == sorted(section.split()), name


def complete(trial: Trial, shell: str, lines: list[str]) -> list[set[str]]:
    """What Tab offers at the end of each line."""
    need(shell)
    share = shlex.quote(str(trial.prefix / "share"))
    if shell == "fish":
        script = [f"source {share}/fish/vendor_completions.d/sonde.fish"]
        script += [f"echo (complete -C '{line}' | cut -f1)" for line in lines]
    else:
        library = Path("/usr/share/bash-completion/bash_completion")
        if not library.exists():
            pytest.skip("bash-completion is not installed")
        script = [f"source {library}; source {share}/bash-completion/completions/sonde"]
        for line in lines:
            words = re.split(r" |(?==)|(?<==)", line)
            script += [f"COMP_LINE='{line}' COMP_POINT={len(line)} COMP_WORDS=({shlex.join(words)})",
                       f"COMP_CWORD={len(words) - 1}; _sonde; echo \"${{COMPREPLY[*]}}\""]
    done = trial.must(shell, "-c", "\n".join(script),
                      PATH=f"{trial.command.parent}:{trial.environment['PATH']}")
    return [set(line.split()) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("shell", ["bash", "fish"])
def test_completion_offers_what_the_command_takes(trial: Trial, shell: str) -> None:
    options = options_in_help(trial)
    commands, views, formats, events, *offered = complete(trial, shell, [
        "sonde ", "sonde report -v ", "sonde report --format ", "sonde record -e ",
        *(f"sonde {name} --" for name in options)])
    assert commands >= set(options) and offered == [set(names) for names in options.values()]
    assert events >= {"cpu", "io", "memory"}
    for option, words in (("--view", views), ("--format", formats)):
        choices = trial.refusal("report", ".", option, "?", status=2).partition("one of: ")[2]
        assert words == set(choices.strip().split(", "))


def test_bash_completes_the_recorded_program(trial: Trial) -> None:
    assert complete(trial, "bash", ["sonde record -e cpu@f300 --output=x sonde-g"]) == [{"sonde-gui"}]


def test_zsh_knows_every_option(trial: Trial) -> None:
    need("zsh")
    function = trial.prefix / "share/zsh/site-functions/_sonde"
    for name, options in options_in_help(trial).items():
        script = f"_arguments() {{ print -rl -- $@ }}; words=(sonde {name} -) CURRENT=3; source $0"
        given = trial.must("zsh", "-fc", script, function).stdout
        assert sorted(re.findall(r"(?m)^\*(--[a-z-]+)", given)) == sorted(options)


def test_preload_needs_no_newer_glibc_than_it_says(trial: Trial) -> None:
    """Since 2.38, glibc's headers send strtol and scanf to new symbols, which older hosts lack."""
    libraries = trial.prefix.rglob("libsonde-preload*.so")
    symbols = trial.must("nm", "--dynamic", "--undefined-only", *libraries).stdout
    assert not re.findall(r"strto\w*l\b|scanf", symbols)
    assert max(int(minor) for minor in re.findall(r"@GLIBC_2\.(\d+)", symbols)) == 35


# Runs the window with the prefix $0 as /app, in a root that has a /.flatpak-info.
SANDBOX = """mkdir root; mount -t tmpfs none root; mkdir root/app; ln -s "$PWD/info" root/.flatpak-info
for top in /bin /dev /etc /lib* /proc /tmp /usr; do mkdir root$top; mount -R $top root$top; done
mount --bind "$0" root/app; PATH=$PWD:$PATH INSIDE=yes exec unshare --root=root /app/bin/sonde-gui"""

# As the real one does, it starts the command in a new session, without our variables. The host
# has no /app.
FLATPAK_SPAWN = """#!/bin/bash
for word; do case $word in
  --host) ;; --directory=*) cd "${word#*=}" ;; --env=*) settings+=("${word#*=}") ;; *) break ;;
esac; shift; done
[[ " $*" != *" /app/"* ]] && exec setsid --fork --wait env -i PATH=/usr/bin:/bin "${settings[@]}" "$@"
"""


class SandboxedWindow(Window):
    """GTK does not tell X the number of a sandboxed process."""

    def xdotool(self, *words: str) -> str:
        unknown = ("--pid", str(self.process.pid))
        return super().xdotool(*(word for word in words if word not in unknown))


@pytest.fixture
def namespaces(trial: Trial) -> None:
    if trial.run("unshare", "-rm", "true").returncode:
        pytest.skip("user namespaces are not allowed here")


def test_sandboxed_window_records_on_the_host(namespaces: None, window: Window, trial: Trial) -> None:
    (trial.folder / "flatpak-spawn").write_text(FLATPAK_SPAWN)
    (trial.folder / "flatpak-spawn").chmod(0o755)
    preload = next(trial.prefix.rglob("libsonde-preload.so"))
    newer = trial.folder / "newer" / preload.relative_to(trial.prefix)
    newer.parent.mkdir(parents=True)
    newer.write_bytes(preload.read_bytes().replace(b"GLIBC_2.35", b"GLIBC_9.35"))

    def install_at(folder: Path) -> None:
        (trial.folder / "info").write_text(f"[Instance]\napp-path={folder}\nruntime-path=/usr\n")
    install_at(trial.folder / "gone")
    plain, window = window, SandboxedWindow(trial)
    plain.process = window.process = trial.start("unshare", "-rm", "sh", "-ec", SANDBOX, trial.prefix)
    window.focus(".")
    window.fill_form("sh", "-c 'trap \"\" TERM; echo $A$INSIDE.; sleep 99'", "", "A=b")
    window.press("ctrl+r")
    window.expect_copy("sonde: The host cannot read .*/gone/", "ctrl+a")
    install_at(trial.folder / "newer")
    window.press("ctrl+r")
    window.expect_copy("(?s).*GLIBC_9.35.*sonde: The host cannot load", "ctrl+a")
    install_at(trial.prefix)
    window.press("ctrl+r")
    window.expect_copy(r"b\.\n", "ctrl+a")
    window.press("ctrl+period", "ctrl+period")
    window.focus(r"^sh-.*\.sonde$")
    (trial.run_folder,) = trial.folder.glob("*.sonde")
    assert trial.total("Wait time") > 0
