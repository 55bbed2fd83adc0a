"""The German translation is complete, and no export depends on the locale."""
import shutil

import pytest

import fuzzing
from driver import ROOT, Trial


@pytest.fixture
def german(trial: Trial) -> dict[str, str]:
    if trial.run("localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8").returncode > 1:
        pytest.skip("the definition of the German locale is not installed")
    return {"LC_ALL": "de_DE.UTF-8", "LOCPATH": str(trial.folder)}


def test_template_and_translation_have_every_string(trial: Trial) -> None:
    sources = (ROOT / "po/POTFILES").read_text().split()
    trial.must("xgettext", "-D", ROOT, "--from-code=UTF-8", "-k_", "-kN_", "-o", "now.pot", *sources)
    trial.must("msgfmt", "--check", "-o", "de.mo", ROOT / "po/de.po")
    trial.must("msgcmp", ROOT / "po/de.po", "now.pot")
    trial.must("msgcmp", "--use-untranslated", ROOT / "po/sonde.pot", "now.pot")


def test_only_text_follows_the_locale(trial: Trial, german: dict[str, str]) -> None:
    shutil.copytree(fuzzing.FIXTURE, trial.run_folder)
    text = trial.sonde("report", "run", **german).stdout
    assert "Wo die Zeit blieb" in text and "100,0" in text
    views = trial.refusal("report", "run", "-v", "?", status=2).split(": ")[-1].strip().split(", ")
    assert "findings" in views
    for words in [*(["report", "run", "-v", view, "-f", "csv", "--time", "0.01:.15"] for view in views),
                  ["report", "run", "-f", "html"], ["report", "run", "-v", "flame", "-f", "svg"],
                  ["report", "run", "-v", "stacks", "-f", "json"], ["info", "run", "-f", "json"],
                  ["report", "run", "-v", "timeline", "-f", "trace-json"],
                  ["compare", "run", "--to", "run", "-f", "json"]]:
        plain = trial.run(trial.command, *words).stdout
        assert trial.run(trial.command, *words, **german).stdout == plain, words
