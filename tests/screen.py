"""Drives the real window under Xvfb, with the pointer and the keyboard.

What it shows is read back as a user could: from its title, and by copying to the clipboard.
"""
import re
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from driver import Trial, wait_for

Place = tuple[int, int]


class Window:
    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.process: subprocess.Popen[str]
        self.is_frozen = False

    def open(self, *arguments: str) -> None:
        self.process = self.trial.start(self.trial.command, *arguments)
        self.focus(".")

    def xdotool(self, *words: str) -> str:
        return self.trial.run("xdotool", *words).stdout.strip()

    def focus(self, title: str) -> None:
        """Waits for a window whose title matches."""
        def find() -> str:
            assert self.process.poll() is None, self.process.communicate()[1]
            return self.xdotool("search", "--all", "--onlyvisible", "--pid", str(self.process.pid),
                                "--name", title)
        wait_for(find, f"a window named {title}")
        self.xdotool("windowfocus", "--sync", find().split()[-1])
        time.sleep(0.3)
        self.settle()

    def settle(self, looks: int = 8) -> None:
        """Lets it draw, as a user does before going on. One that animates gets three seconds."""
        quiet_looks = 0
        for _ in range(0 if self.is_frozen else 150):
            time.sleep(0.02)
            if self.process.poll() is not None:
                return
            stat = Path(f"/proc/{self.process.pid}/stat").read_text()
            quiet_looks = quiet_looks + 1 if stat.rpartition(")")[2].split()[0] == "S" else 0
            if quiet_looks == looks:
                return

    def press(self, *keys: str) -> None:
        for key in keys:
            self.xdotool("key", key)
            self.settle(looks=5)

    def type(self, text: str) -> None:
        self.xdotool("type", "--", text)

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Input arrives all at once and between two frames, as it does on a slow display."""
        self.process.send_signal(signal.SIGSTOP)
        self.is_frozen = True
        try:
            yield
        finally:
            self.is_frozen = False
            self.process.send_signal(signal.SIGCONT)

    def choose(self, path: Path) -> None:
        """In a file chooser, which completes names as they are typed."""
        self.press("ctrl+l")
        self.xdotool("type", "--delay", "40", str(path))
        time.sleep(1)
        self.press("Return")

    def export(self, name: str, *keys: str) -> bytes:
        """The chooser keeps the extension that it has suggested."""
        path = self.trial.folder / name
        self.press(*keys)
        self.focus("^Export$")
        self.choose(path.with_suffix(""))
        wait_for(lambda: path.exists() and path.stat().st_size, name)
        self.focus("^run$")
        return path.read_bytes()

    def click(self, place: Place, button: int = 1, times: int = 1) -> None:
        """Buttons 4 and 5 are the wheel."""
        self.settle()
        self.xdotool("mousemove", str(place[0]), str(place[1]), "sleep", "0.2",
                     "click", "--repeat", str(times), str(button))

    def drag(self, start: Place, end: Place, button: int = 1, key: str = "") -> None:
        moves = [f"mousemove {(start[0] * (4 - i) + end[0] * i) // 4} "
                 f"{(start[1] * (4 - i) + end[1] * i) // 4} sleep 0.1" for i in range(5)]
        words = [moves[0], f"mousedown {button}", *moves[1:], f"mouseup {button}"]
        self.settle()
        self.xdotool(*" ".join([f"keydown {key}", *words, f"keyup {key}"] if key else words).split())

    def expect_copy(self, pattern: str, *selecting_keys: str) -> str:
        copied = ""

        def matches() -> object:
            nonlocal copied
            assert self.process.poll() is None, self.process.communicate()[1]
            self.press(*selecting_keys, "ctrl+c")
            copied = self.trial.run("timeout", "5", "xclip", "-o", "-selection", "clipboard").stdout
            return re.match(pattern, copied)
        try:
            wait_for(matches, pattern, seconds=15)
        except AssertionError as error:
            raise AssertionError(f"{error}; copied {copied!r}") from None
        return copied

    def expect_source_line(self, pattern: str) -> None:
        self.expect_copy(pattern, "ctrl+u", "Home", "shift+End")

    def fill_form(self, *texts: str) -> None:
        """Types the program, its arguments, and so on."""
        self.press("ctrl+shift+r")
        self.focus("^Record$")
        for index, text in enumerate(texts):
            self.type(text)
            self.press(*["Tab"] * (2 if index in (0, 2) else 1))

    def quit(self) -> None:
        self.press("ctrl+q")
        assert self.process.wait(timeout=30) == 0, self.process.communicate()[1]
