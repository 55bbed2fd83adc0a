"""Recording a running process from the window."""
from driver import CC, Trial, cost
from screen import Window
from test_outside import need_attaching, start_ready


def test_pick_and_record_a_process(window: Window, trial: Trial) -> None:
    need_attaching()
    trial.build(f"{CC} @/transfers.c -o '<b>busy&'")
    target = start_ready(trial, "./<b>busy&", trial.folder.name)
    trial.shell("cp /bin/cat i")
    trial.start("./i")  # A name that is narrower than an ellipsis.
    window.open()
    window.press("alt+p")
    window.focus("^Choose a Process$")
    window.type(f"<B>BUSY {trial.folder.name}")
    window.press("Return")
    window.focus("^Record$")
    window.type("500 ms")
    window.press("Return")
    window.focus(r"^<b>busy&-.*\.sonde$")
    (trial.run_folder,) = trial.folder.glob(".local/share/sonde/runs/*.sonde")
    rows = trial.rows("functions")
    assert cost(rows, "read_pipe") + cost(rows, "read_pipe", "Wait time (I)") > 0.1
    assert trial.info()["profiles"] == 4
    assert target.communicate("\n") == ("intact\n", "")
