"""A generated run of a million contexts and 4,096 rows in the window, at two lengths."""
import collections
import os
import shutil
import statistics
from pathlib import Path

from display import Screen
from measuring import Setting, figure, heading, row, run, spread

TREE, NUMBERS, ROWS = (0, 140, 1200, 1000), (750, 170, 1250, 200), (100, 170, 1400, 800)
Figures = dict[str, list[float]]


def generate(setting: Setting, samples: int) -> Path:
    folder = Path(f"generated-{samples}").resolve()
    run([setting.build / "bench" / "generate", folder, "1000000", "4096", str(samples)])
    return folder


def use_trees(screen: Screen, figures: Figures) -> None:
    def act(what: str, *chords: str) -> None:
        screen.press(*chords)
        figures[f"{what}, ms"].append(screen.watch(0.5, TREE)[-1])

    def prepare(*chords: str) -> None:
        screen.press(*chords)
        screen.watch(0.5)
    prepare("Down")
    act("Expand", "Right")
    act("Sort", "ctrl+Right")
    prepare("ctrl+Left")
    act("Hot Path", "ctrl+h")
    act("First switch to bottom-up", "ctrl+2")
    act("First switch to flat", "ctrl+3")
    act("Switch to a tree seen before", "ctrl+1")
    prepare("ctrl+f")
    act("Find", "k")
    prepare("Escape", "ctrl+m")
    screen.focus()
    prepare("x", "Tab", "shift+4", "0", "slash", "2")
    act("Add a derived metric", "Return")
    screen.focus()


def select(screen: Screen, figures: Figures) -> None:
    screen.press("ctrl+1", "Home")
    screen.watch(3.5)  # Until GTK has hidden the focus ring.
    before = screen.read(NUMBERS)
    screen.drag(300, 1100, 69)
    changes = screen.watch_pixels(NUMBERS, before, 4)
    figures["Select 60% of the time: first answer, ms"].append(changes[0])
    figures["Select 60% of the time: exact answer, ms"].append(changes[-1])
    screen.press("ctrl+shift+t")
    screen.watch(0.5)


def move(screen: Screen, figures: Figures) -> None:
    screen.press("alt+3")
    screen.watch(1)
    steps = []
    for key in ["plus"] * 8 + ["Left", "Right"] * 12 + ["minus"] * 7:
        screen.press(key)
        steps.append([time for time in screen.watch(0.1, ROWS) if time > 2])
    for what, index in ("the picture follows", 0), ("the picture is sharp", -1):
        figures[f"Zoom or pan until {what}, 95th percentile, ms"].append(
            statistics.quantiles([step[index] for step in steps if step], n=20)[-1])


def paint(setting: Setting, folder: Path, figures: Figures) -> None:
    lines = [line.split() for line in run([setting.build / "bench" / "frames", folder]).splitlines()]
    frames, searches = ([float(ms) for kind, ms in lines if kind == wanted]
                        for wanted in ("frame", "search"))
    figures["Paint 1920x1080, 95th percentile, ms"].append(statistics.quantiles(frames, n=20)[-1])
    figures["Paint 1920x1080, median, ms"].append(statistics.median(frames))
    figures["The same by binary search, median, ms"].append(statistics.median(searches))


def use(setting: Setting, screen: Screen, folder: Path) -> Figures:
    """The first round builds the index and fills the page cache, and does not count."""
    figures: Figures = collections.defaultdict(list)
    for _ in range(1 + setting.repeats):
        (folder / "sonde" / "saved.ini").unlink(missing_ok=True)
        paint(setting, folder, figures)
        seconds, megabytes = screen.open(folder)
        figures["Start to first drawn tree, s"].append(seconds)
        figures["Private memory then, MB"].append(megabytes)
        use_trees(screen, figures)
        select(screen, figures)
        move(screen, figures)
        screen.close_window()
    return {what: values[1:] for what, values in figures.items()}


def use_foreign(screen: Screen, own: Path) -> None:
    folder = Path("foreign").resolve()
    folder.mkdir()
    for file in own.glob("*.db"):
        os.link(file, folder / file.name)
    seconds, _ = screen.open(folder)
    before = screen.read(NUMBERS)
    screen.press("alt+3")
    changes = screen.watch_pixels(NUMBERS, before, 3)
    row("As a foreign database: first tree; first timeline, with no index yet",
        f"{figure(seconds)} s; {figure(changes[-1] / 1000)} s", "")
    shutil.rmtree(folder)


def report(setting: Setting) -> None:
    screen = Screen(setting.sonde, Path("home").resolve())
    try:
        long, short = (generate(setting, samples) for samples in (10**8, 10**7))
        columns = [use(setting, screen, folder) for folder in (long, short)]
        heading("What", "100 million samples", "10 million")
        for key in columns[0]:
            what, unit = key.rsplit(", ", 1)
            row(what, *(spread(figures[key], unit) for figures in columns))
        for what, *words in (("the overview", "-v", "summary"),
                             ("top-down as CSV", "-v", "top-down", "-f", "csv"),
                             ("functions in 60% of the time", "-v", "functions", "--time", "{}"),
                             ("timeline as PNG", "-v", "timeline", "-f", "png")):
            row(f"`report`: {what}", *(
                spread(setting.time([setting.sonde, "report", folder,
                                     *(word.format(span) for word in words)])[0], "s")
                for folder, span in ((long, "20:80"), (short, "2:8"))))
        use_foreign(screen, long)
    finally:
        screen.close()
