"""The window for those who use a screen reader or the keyboard."""
import json
import re
import shutil
from pathlib import Path

import pytest

import fuzzing
from driver import ROOT, need, wait_for
from screen import Window

LAUNCHER = Path("/usr/libexec/at-spi-bus-launcher")


def test_every_control_has_a_name(window: Window) -> None:
    need("dbus-daemon")
    trial = window.trial
    if not LAUNCHER.exists() or trial.run("/usr/bin/python3", "-c", "import pyatspi").returncode:
        pytest.skip("AT-SPI is not installed")
    bus = trial.start("dbus-daemon", "--session", "--print-address", "--nofork")
    assert bus.stdout
    trial.environment |= {"DBUS_SESSION_BUS_ADDRESS": bus.stdout.readline().strip(),
                          "GTK_A11Y": "atspi"}
    trial.start(LAUNCHER, "--launch-immediately")
    wait_for(lambda: list(trial.folder.glob("at-spi/bus*")), "the accessibility bus")
    window.open(str(shutil.copytree(fuzzing.FIXTURE, trial.run_folder)))
    window.focus("^run$")
    names = set()
    for keys in ("alt+1", "alt+2 ctrl+l", "Escape ctrl+k", "Escape alt+3 ctrl+k", "Escape ctrl+t",
                 "Escape alt+4", "ctrl+shift+r"):
        window.press(*keys.split(), "shift", "shift")
        controls = json.loads(trial.must("/usr/bin/python3", ROOT / "tests/accessibility.py").stdout)
        assert not [(role, name) for role, name in controls if re.match("Gtk|Adw|Sonde|$", name)], keys
        names |= {name for _, name in controls}
    assert {"Main Menu", "Flatten (Alt+Right)", "Choose the Program"} <= names
    window.press("ctrl+question")
    window.focus("^Keyboard Shortcuts$")
