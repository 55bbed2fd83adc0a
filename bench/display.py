"""Times the real window from outside: from a key or the wheel to the pixels that it changes."""
import os
import re
import select
import subprocess
import time
from pathlib import Path
from typing import Any

from Xlib import XK, X
from Xlib.display import Display
from Xlib.ext import damage, xtest

WIDTH, HEIGHT = 1920, 1080
SETTINGS = ("[Settings]\ngtk-enable-animations=false\ngtk-cursor-blink=false\n"
            "gtk-overlay-scrolling=false\n")
MODIFIERS = {"ctrl": "Control_L", "alt": "Alt_L", "shift": "Shift_L"}
Box = tuple[int, int, int, int]
EVERYWHERE = (0, 0, WIDTH, HEIGHT)
FIRST_BARS = (300, 182, 900, 183)  # A line through the first row's cost bars.


class Screen:
    """An Xvfb server, which renders in software, with one window of Sonde's at a time."""

    def __init__(self, sonde: Path, home: Path) -> None:
        self.sonde = sonde
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-noreset"],
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        assert self.server.stdout
        name = ":" + self.server.stdout.readline().strip()
        (home / ".config/gtk-4.0").mkdir(parents=True, exist_ok=True)
        (home / ".config/gtk-4.0/settings.ini").write_text(SETTINGS)
        self.environment = os.environ | {
            "DISPLAY": name, "HOME": str(home), "GSK_RENDERER": "cairo", "GTK_A11Y": "none",
            "GSETTINGS_BACKEND": "memory", "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
        self.display = Display(name)
        self.display.damage_query_version()
        self.display.screen().root.damage_create(damage.DamageReportRawRectangles)
        self.program: subprocess.Popen[bytes] | None = None
        self.start = 0.0

    def close_window(self) -> None:
        if self.program:
            self.program.kill()
            self.program.wait()
            self.watch(0.2)

    def close(self) -> None:
        self.close_window()
        self.server.terminate()

    def watch(self, quiet: float = 0.6, box: Box = EVERYWHERE) -> list[float]:
        """Milliseconds from the last input to each change in `box`, until the screen is quiet."""
        times = []
        while self.display.pending_events() or select.select([self.display], [], [], quiet)[0]:
            area = getattr(self.display.next_event(), "area", None)
            if area and (area.x < box[2] and area.x + area.width > box[0]
                         and area.y < box[3] and area.y + area.height > box[1]):
                times.append(1000 * (time.perf_counter() - self.start))
        return times

    def find_window(self) -> Any:
        """The main one, and no tooltip."""
        return [window for window in self.display.screen().root.query_tree().children
                if (state := window.get_attributes()).map_state == X.IsViewable
                and not state.override_redirect][-1]

    def focus(self) -> None:
        self.find_window().set_input_focus(X.RevertToParent, X.CurrentTime)
        self.display.sync()
        self.watch(0.3)

    def read(self, box: Box) -> bytes:
        return bytes(self.display.screen().root.get_image(
            box[0], box[1], box[2] - box[0], box[3] - box[1], X.ZPixmap, 0xffffffff).data)

    def watch_pixels(self, box: Box, before: bytes, seconds: float) -> list[float]:
        """Milliseconds from the last input to each moment at which `box` looks different."""
        times = []
        while time.perf_counter() < self.start + seconds:
            if (now := self.read(box)) != before:
                times.append(1000 * (time.perf_counter() - self.start))
            before = now
            time.sleep(0.005)
        return times

    def has_colour(self, box: Box) -> bool:
        pixels = self.read(box)
        return any(abs(blue - red) > 30 for blue, red in zip(pixels[::4], pixels[2::4]))

    def open(self, run: Path) -> tuple[float, float]:
        """Seconds until the tree shows, and then megabytes of private memory."""
        self.close_window()
        self.start = time.perf_counter()
        self.program = subprocess.Popen([self.sonde, "view", "--page", "profile", run],
                                        env=self.environment)
        while not self.has_colour(FIRST_BARS):
            assert self.program.poll() is None and time.perf_counter() < self.start + 60
            time.sleep(0.005)
        seconds = time.perf_counter() - self.start
        self.watch(1)
        found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{self.program.pid}/status").read_text())
        assert found
        self.find_window().configure(x=0, y=0, width=WIDTH, height=HEIGHT)
        self.focus()
        return seconds, int(found[1]) / 1024

    def send(self, *events: tuple[int, int]) -> None:
        for kind, detail in events:
            xtest.fake_input(self.display, kind, detail)
        self.start = time.perf_counter()
        self.display.flush()

    def press(self, *chords: str) -> None:
        for chord in chords:
            codes = [self.display.keysym_to_keycode(XK.string_to_keysym(MODIFIERS.get(key, key)))
                     for key in chord.split("+")]
            self.send(*((X.KeyPress, code) for code in codes),
                      *((X.KeyRelease, code) for code in reversed(codes)))

    def move(self, x: int, y: int) -> None:
        xtest.fake_input(self.display, X.MotionNotify, x=x, y=y)
        self.send()

    def drag(self, left: int, right: int, y: int) -> None:
        self.move(left, y)
        self.send((X.ButtonPress, 1))
        self.move(right, y)
        self.watch(0.2)
        self.send((X.ButtonRelease, 1))
