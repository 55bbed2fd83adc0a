"""Fixtures for testing the installed product, and the closing line of the test run."""
import fcntl
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("driver", "hazards")

from driver import Trial, need  # noqa: E402
from screen import Window  # noqa: E402


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--build", default="build", help="the Meson build folder")
    parser.addoption("--archive", help="a portable archive to test in place of that build")


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items.sort(key=lambda item: bool(item.get_closest_marker("alone")))


def pytest_unconfigure(config: pytest.Config) -> None:
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (
            len(reporter.stats.get(outcome, []))
            for outcome in ("passed", "failed", "error", "skipped"))
        rest = f", {skipped} skipped" if skipped else ""
        print(f"{passed} passed, {failed + errors} failed{rest}")


@pytest.fixture(scope="session")
def build(pytestconfig: pytest.Config) -> Path:
    return Path(pytestconfig.getoption("--build")).resolve()


@pytest.fixture(autouse=True)
def turn(request: pytest.FixtureRequest, build: Path) -> Iterator[None]:
    """Tests run side by side, except for those marked `alone`."""
    with open(build / "tests.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX if request.node.get_closest_marker("alone") else fcntl.LOCK_SH)
        yield


@pytest.fixture(scope="session")
def prefix(build: Path, pytestconfig: pytest.Config) -> Iterator[Path]:
    """An installation that has been moved, and that any user can read."""
    with tempfile.TemporaryDirectory(prefix="sonde-test-") as folder:
        os.chmod(folder, 0o755)
        if archive := pytestconfig.getoption("--archive"):
            shutil.unpack_archive(archive, folder)
        else:
            subprocess.run(["meson", "install", "-C", build, "--quiet", "--no-rebuild",
                            "--destdir", f"{folder}/staged"], check=True)
        command = next(Path(folder).rglob("bin/sonde"))
        yield Path(shutil.move(command.parent.parent, f"{folder}/moved"))


@pytest.fixture
def trial(prefix: Path) -> Iterator[Trial]:
    with tempfile.TemporaryDirectory(prefix="sonde-test-") as folder:
        os.chmod(folder, 0o777)
        made = Trial(prefix, Path(folder))
        yield made
        made.end_processes()


@pytest.fixture
def window(trial: Trial) -> Iterator[Window]:
    need("Xvfb", "xdotool", "xclip")
    server = trial.start("Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-noreset")
    assert server.stdout
    trial.environment |= {
        "DISPLAY": ":" + server.stdout.readline().strip(), "GDK_BACKEND": "x11", "GTK_A11Y": "none",
        "GSK_RENDERER": "cairo", "GSETTINGS_BACKEND": "memory", "G_DEBUG": "fatal-criticals",
        "DBUS_SESSION_BUS_ADDRESS": "disabled:", "XDG_RUNTIME_DIR": str(trial.folder),
        "GDK_DEBUG": "gl-disable"}
    # GTK's file chooser leaks, so a leak counts where its stack has a function of ours besides main.
    trial.tell_sanitizer(f"fast_unwind_on_malloc=0:exitcode=0:log_path={trial.folder}/sanitizer")
    made = Window(trial)
    yield made
    made.process.kill()
    complaints = re.findall(r".*(?:Gtk|Adwaita|GLib-GObject)-(?:WARNING|CRITICAL).*",
                            made.process.communicate()[1])
    server.terminate()
    server.wait()
    assert not [line for line in complaints if "session bus" not in line]
    for report in trial.folder.glob("sanitizer.*"):
        for part in report.read_text().split("\n\n"):
            assert not re.search(r"ERROR: Address| in (?!main )\S+ \.\./(app|backend|cli)/", part), part
