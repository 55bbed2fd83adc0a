"""Recording and opening runs in the window."""
from xml.etree import ElementTree

import pytest

import legacy
from driver import CC, PROGRAMS, Trial, cost, need, wait_for
from screen import Window

# Places that do not depend on the font.
FIRST_TREE_BUTTON, SCOPE_HEADING = (40, 110), (200, 152)
# Which of the example's inner functions is the dearest depends on the processor.
KERNELS = "add_scaled|length_squared|difference"


def test_example_through_the_three_trees(window: Window) -> None:
    window.open()
    window.press("alt+e")
    window.focus("^Recording$")
    window.focus(r"^galaxy-.*\.sonde$")
    window.expect_copy(r".* bounds this run")
    window.press("alt+2")
    window.expect_copy(r"main\t\d")
    window.press("ctrl+h")
    window.expect_copy(rf"((loop at )?galaxy\.c:\d+|{KERNELS})\t")
    window.expect_source_line(rf".*(for \(int other|sum->|towards|return |{KERNELS})")

    window.press("ctrl+2")
    window.expect_copy(rf"({KERNELS}|pull_on)\t")
    window.click(SCOPE_HEADING)
    window.expect_copy(r"<[a-z -]+>\t", "ctrl+2", "Home")
    window.press("ctrl+3")
    window.expect_copy(r"galaxy\.c\t")
    window.press("Right", "Right")
    window.expect_copy(r"(accelerate|pull_on|main)\t")
    window.press("Left")
    window.expect_copy(r"galaxy\.c\t")
    window.click(FIRST_TREE_BUTTON)
    window.expect_copy(r"main thread\t", "Home")
    window.press("alt+3", "alt+4", "alt+5", "alt+6", "alt+1", "F5")
    window.quit()


def test_record_a_program_again_after_a_restart(window: Window, trial: Trial) -> None:
    trial.shell(f"mkdir 'my work'; {CC} @/page-faults.c -o 'my work/app'")
    window.open()
    window.fill_form(" sh ", """-c './app; echo "$0 $GREETING" >> log' 'a b'""", "~/my work",
                     "GREETING='good day'")
    window.press("ctrl+r")
    window.focus(r"^sh-.*\.sonde$")
    window.quit()
    window.open()
    window.press("ctrl+r")
    window.focus(r"^sh-.*\.sonde$")
    assert (trial.folder / "my work" / "log").read_text() == "a b good day\n" * 2
    assert len(list(trial.folder.glob("my work/*.sonde/meta.db"))) == 2


def test_repeat_and_compare(window: Window, trial: Trial) -> None:
    trial.shell(f"{CC} @/planted.c -o planted -lm; echo multiply > way")
    window.open()
    window.fill_form("sh", "-c 'exec ./planted $(cat way)'", "", "", "", "", "", "2")
    window.press("ctrl+r")
    window.focus(r"^sh-.*-2\.sonde$")
    (trial.folder / "way").write_text("divide")
    window.press("ctrl+r")
    window.focus("^Recording$")
    window.focus(r"^sh-.*-2\.sonde$")
    assert len(list(trial.folder.glob("*.sonde"))) == 4
    window.press("ctrl+d")
    window.focus("^Changes in ")
    window.expect_copy(r"(?s).*\ndivide\tplanted\.c:\d+\t\t[^\n]*\+")


def test_series_of_sizes_and_its_web_page(window: Window, trial: Trial) -> None:
    trial.build(f"{CC} -fopenmp @/planted-team.c -o team")
    window.open()
    window.fill_form("team", "", "", "", "", "", "", "", "1, 2")
    window.press("ctrl+r")
    window.focus("^Scaling up to team-")
    verdict = window.expect_copy("From 1 to 2 threads the speed-up is").splitlines()[0]
    window.press("ctrl+e")
    window.focus("^Export$")
    window.press("Return")
    wait_for(lambda: any("</html>" in page.read_text() for page in trial.folder.glob("*.html")),
             "the web page")
    (page,) = trial.folder.glob("*.html")
    root = ElementTree.parse(page)
    assert root.findtext(".//h1") == verdict and root.findall(".//svg/polyline")


def test_compare_with_another_run(window: Window, trial: Trial) -> None:
    legacy.write(trial.run_folder)
    legacy.write(trial.folder / "before")
    window.open("run")
    window.press("ctrl+shift+d")
    window.focus("^Choose the Base Run$")
    window.choose(trial.folder / "before")
    window.focus("^Changes in run$")
    window.expect_copy(r"(?s).* has not changed .*\nPAPI_FP_OPS\t4\.25\sk\t4\.25\sk\tSame")


def test_record_with_a_launcher(window: Window, trial: Trial) -> None:
    need("mpicc.openmpi")
    trial.build("mpicc.openmpi -O2 -g @/ranks.c -o ranks")
    window.open()
    window.fill_form("ranks", "", "", "", "mpirun.openmpi -np 2")
    window.press("ctrl+r")
    window.focus(r"^ranks-.*\.sonde$")
    (trial.run_folder,) = trial.folder.glob("*.sonde")
    assert trial.info()["ranks"] == 2


def test_live_output_a_look_and_stop(window: Window, trial: Trial) -> None:
    trial.build(f"{CC} @/deadlock.c -o deadlock")
    window.open()
    window.fill_form("sh", "-c 'sleep 100 | ./deadlock'")
    window.press("ctrl+r")
    window.focus("^Recording$")
    window.expect_copy("stuck\n", "ctrl+a")
    window.press("alt+l")
    window.focus(r"^sh-.*\.sonde$")
    window.press("ctrl+w")
    window.focus("^Recording$")
    window.press("ctrl+w", "ctrl+period")
    window.focus(r"^sh-.*\.sonde$")
    (trial.run_folder,) = trial.folder.glob("*.sonde")
    assert cost(trial.rows("functions"), "burn") == pytest.approx(0.3, abs=0.03)


def test_input_from_a_file_and_a_progress_line(window: Window, trial: Trial) -> None:
    (trial.folder / "my input").write_bytes(b"first\r\n10%\r50%\rdone\nlast\n")
    window.open()
    window.fill_form("sh", "< 'my input' -c 'head -c 11; sleep 1; cat; sleep 100'")
    window.press("ctrl+r")
    window.focus("^Recording$")
    window.expect_copy("first\ndone\nlast\n$", "ctrl+a")
    window.press("ctrl+period")
    window.focus(r"^sh-.*\.sonde$")


def test_compare_button_does_not_widen_the_window(window: Window) -> None:
    window.open()
    geometry = window.xdotool("getwindowfocus", "getwindowgeometry")
    window.fill_form("sleep", "2")
    for _ in range(2):
        window.press("ctrl+r")
        window.focus("^Recording$")
        window.focus(r"^sleep-.*\.sonde$")
    assert window.xdotool("getwindowfocus", "getwindowgeometry") == geometry


def test_missing_program_stays_on_the_form(window: Window, trial: Trial) -> None:
    window.open()
    window.fill_form("no-such-program")
    window.press("ctrl+r")
    window.expect_copy("sonde: There is no program named", "ctrl+a")
    window.focus("^Record$")
    assert not list(trial.folder.glob("*.sonde"))


def test_open_and_locate_a_source(window: Window, trial: Trial) -> None:
    trial.shell(f"cp @/burn.h @/truth.c .; {CC} $PWD/truth.c -o app; "
                "rm burn.h truth.c; mkdir 'not <a> run'")
    trial.record("./app")
    window.open("not <a> run")
    window.focus("^Cannot Open")
    window.press("ctrl+o")
    window.focus("^Open a Run$")
    window.choose(trial.run_folder)
    window.focus("^run$")
    window.press("alt+2")
    window.expect_copy(r"main\t")
    window.press("alt+l")
    window.focus("^Locate “truth.c”$")
    window.choose(PROGRAMS / "truth.c")
    window.focus("^run$")
    window.expect_source_line(r"int main\(void\)")
    window.press("ctrl+2")
    window.expect_copy(r"burn\t")
    window.expect_source_line(r".*double burn\(")
    window.quit()
