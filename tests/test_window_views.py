"""The explorer and the timeline in the window, mostly on a run whose every number is known."""
import re

import pytest

import legacy
from driver import CC, Trial, need, wait_for
from legacy import CYCLES, FLOPS
from screen import Window


@pytest.fixture
def phases(window: Window, trial: Trial) -> Window:
    legacy.write(trial.run_folder)
    window.open("view", "--page", "profile", "run")
    window.expect_copy(r"main\t32\.0")
    return window


def report(trial: Trial, *options: str) -> bytes:
    trial.must("sh", "-c", '"$0" report run --format csv "$@" > report.csv', trial.command, *options)
    return (trial.folder / "report.csv").read_bytes()


def read_region(window: Window, label: str, rows: int, unlike: object = None) -> tuple[float, float]:
    """The seconds that the timeline's statistics are of, once they have changed."""
    found = (0.0, 0.0)
    window.settle()  # They also follow each step of a drag.

    def has_changed() -> bool:
        nonlocal found
        line = window.expect_copy(rf"{label}: .*, {rows} rows?\n").splitlines()[0]
        first, last = (float(number) / (1000 if unit == "ms" else 1)
                       for number, unit in re.findall(r"([\d.]+)\s?(m?s|–)", line))
        found = first, last
        return found != unlike
    wait_for(has_changed, f"a region other than {unlike}", seconds=15)
    return found


def expect_seconds(window: Window, name: str, seconds: float) -> None:
    def is_near() -> bool:
        number, unit = window.expect_copy(rf"{name}\t[\d.]+\sm?s").split()[1:3]
        return float(number) / (1000 if unit == "ms" else 1) == pytest.approx(seconds, abs=0.15)
    wait_for(is_near, f"{seconds} s in {name}", seconds=15)


def test_type_a_formula_sort_by_it_and_export(phases: Window, trial: Trial) -> None:
    phases.press("ctrl+2", "ctrl+m")
    phases.focus("^New Derived Metric$")
    phases.type("waste\t")
    phases.type(f'"{CYCLES}" - 2 *')
    phases.press("Return")
    phases.focus("^New Derived Metric$")
    phases.type(f' "{FLOPS}"')
    phases.press("Return")
    phases.focus("^run$")
    phases.expect_copy(r"solve\t8\.50\sk\t8\.50\sk\t17\.0\ss", "Home")
    phases.press(*["ctrl+Left"] * 3)
    phases.expect_copy(r"main\t23\.5\sk\t0\t32\.0\ss", "Home")
    phases.expect_copy(r"kernel\t", "End")
    phases.press("ctrl+Up")
    phases.expect_copy(r"kernel\t", "Home")
    phases.press("ctrl+Up")
    exported = phases.export("whole.csv", "ctrl+shift+s")
    assert b"waste (I),waste (E)\r\n1,,0,function,main," in exported
    assert exported == report(trial, "--view", "bottom-up", "--metric", "waste (I)")
    assert len(phases.export("shown.csv", "ctrl+s").splitlines()) == 1 + 5
    phases.quit()


def test_find_zoom_flatten_and_follow_a_call(phases: Window) -> None:
    with phases.frozen():
        phases.press("ctrl+f")
        phases.type("KERN*")
        phases.press("Return", "Escape")
    phases.expect_copy(r"kernel\t8\.50")
    phases.press("ctrl+j")
    phases.expect_source_line("line 21|line 10")
    phases.expect_copy(r"main\t", "ctrl+1", "Home", "Down")
    phases.press("Down", "ctrl+j")
    phases.expect_source_line("line 32")
    phases.press("ctrl+1", "ctrl+shift+j")
    phases.expect_source_line("line 20")
    phases.press("ctrl+1", "alt+Down")
    phases.expect_copy(r"solve\t", "Home")
    phases.press("alt+Right")
    phases.expect_copy(r"loop at phases\.c:21\t17\.0", "Home")
    phases.press("alt+Left", "alt+Up")
    phases.expect_copy("<program root>\t", "Home")
    phases.press("ctrl+shift+k")
    phases.expect_copy(r"main\t32\.0\ss\t4\.00\ss\t4\.00\ss\t", "Home", "Down")
    phases.press("ctrl+shift+l")
    phases.expect_copy(r"main\t32\.0\ss\t.*\t7\.00\ss", "Home", "Down")
    phases.press("ctrl+4")
    phases.expect_copy(r"main: 32\.0")
    # This database has no instructions, and the empty pane must not swallow the keys.
    phases.expect_copy(r"main\t", "ctrl+i", "ctrl+1")
    phases.quit()


def test_zoom_pan_and_select_on_the_timeline(phases: Window) -> None:
    phases.press("alt+3")
    whole = read_region(phases, "In sight", 8)
    assert whole == (0, 4)
    phases.click((500, 300), button=4, times=4)
    zoomed = read_region(phases, "In sight", 8, unlike=whole)
    assert zoomed[1] - zoomed[0] == pytest.approx(4 / 1.3**4, abs=0.02) and 1 < zoomed[0] < 2
    phases.drag((500, 300), (600, 300), button=2)
    panned = read_region(phases, "In sight", 8, unlike=zoomed)
    assert 0.1 < zoomed[0] - panned[0] == pytest.approx(zoomed[1] - panned[1], abs=0.02)
    phases.press("ctrl+z")
    assert read_region(phases, "In sight", 8, unlike=panned) == zoomed

    phases.drag((300, 300), (700, 300))
    first, last = read_region(phases, "Selected", 8)
    assert zoomed[0] < first < last < zoomed[1]
    phases.press("alt+2", "Right", "Right")
    expect_seconds(phases, "solve", 8 * (last - first))
    phases.press("ctrl+t")
    phases.type("5-7:2")
    phases.press("Escape")
    expect_seconds(phases, "solve", 2 * (last - first))
    phases.press("alt+3")
    assert read_region(phases, "Selected", 2) == (first, last)
    phases.press("ctrl+shift+t", "alt+2")
    expect_seconds(phases, "solve", 17)
    phases.quit()


def test_return_to_a_saved_position(phases: Window) -> None:
    phases.press("alt+3")
    whole = read_region(phases, "In sight", 8)
    phases.press("plus")
    zoomed = read_region(phases, "In sight", 8, unlike=whole)
    phases.press("ctrl+b", "Return", "Home")
    assert read_region(phases, "In sight", 8, unlike=zoomed) == whole
    phases.press("ctrl+b", "Tab", "Tab", "Return")
    assert read_region(phases, "In sight", 8, unlike=whole) == zoomed


def test_a_swatch_gives_its_own_colour(phases: Window, trial: Trial) -> None:
    phases.press("alt+3")
    read_region(phases, "In sight", 8)
    phases.press("ctrl+k")
    phases.type("solve")
    phases.press("Tab", "Tab", "Tab", "Tab", "space")
    phases.settle()
    phases.press("shift+Tab", "shift+Tab", "space")
    settings = trial.folder / ".config" / "sonde"
    wait_for(lambda: any("ff7800" in path.read_text() for path in settings.glob("*.ini")),
             "the orange of the second swatch")


def test_enter_on_a_page_of_text_stays_in_the_run(phases: Window) -> None:
    phases.press("alt+5")
    phases.settle()
    phases.press("Return", "Next", "Next", "Next", "Next", "alt+3")
    assert read_region(phases, "In sight", 8) == (0, 4)


def test_select_the_straggler_by_its_row(phases: Window) -> None:
    phases.press("alt+3")
    read_region(phases, "In sight", 8)
    phases.drag((780, 545), (880, 550), key="shift")
    first, last = read_region(phases, "Selected", 1)
    assert first > 3
    phases.press("alt+2", "ctrl+2")
    phases.expect_copy(r"(solve|kernel)\t", "Home")
    phases.press("ctrl+1", "Home", "Down")
    expect_seconds(phases, "main", last - first)


def test_selection_in_an_own_run_equals_the_command(window: Window, trial: Trial) -> None:
    trial.build(f"{CC} @/page-faults.c -o app")
    trial.record("./app")
    window.open("view", "--page", "profile", "run")
    whole = window.expect_copy(r"main\t")
    window.press("ctrl+t", "alt+i")
    window.type("20ms:0.06")
    window.press("Escape")
    wait_for(lambda: window.expect_copy(r"main\t") != whole, "the range's costs")
    assert window.export("part.csv", "ctrl+shift+s") == report(
        trial, "--view", "top-down", "--time", "20ms:0.06")
    window.press("alt+3")
    read_region(window, "Selected", 1)
    assert window.export("spans.csv", "ctrl+s").startswith(b"rank,thread,gpu_stream,start,end,")
    window.quit()


def test_parallel_page_leads_to_the_source(window: Window, trial: Trial) -> None:
    need("mpicc.mpich")
    trial.build("mpicc.mpich -O2 -g @/ranks.c -o ranks")
    trial.record("./ranks", options=["-e", "io", "-e", "memory"], launcher=["mpirun.mpich", "-np", "2"])
    window.open("view", "--page", "profile", "run")
    window.press("alt+3", "plus", "alt+4")
    page = window.expect_copy(r"Load balance\t.*\n\d\d\.\d%")
    assert re.search(r"\nburn\tsolve\tranks.c:\d+\trank 1", page)
    assert re.search(r"\nMPI_Isend\texchange\tranks.c:\d+\t.*\t40\t164 kB", page)
    window.press("Tab", "Return")
    window.expect_source_line(r".*burn\(0\.01")
    window.press("alt+4", "Left", "Return", "alt+4")
    window.expect_copy(r"Load balance\t.*\n100\.0%")
    window.quit()
