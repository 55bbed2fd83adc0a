"""Runs of awkward shapes, through the command line and the window."""
import random
import shutil
from pathlib import Path

from display import Screen
from measuring import HERE, Command, Setting, heading, measure, row, run, spread

PROGRAMS = HERE.parent / "tests" / "programs"
CC = ["cc", "-D_GNU_SOURCE", "-std=gnu2x", "-O2", "-g", "-pthread"]
WORK = "void *work{0}(void *p) {{ for (volatile int i = 0; i < 4000000; i++); return p; }}\n"


def compile_text(name: str, text: str, *options: str) -> Command:
    Path("source.c").write_text(text)
    run([*CC, "source.c", *options, "-o", name])
    return [f"./{name}"]


def make_libraries(count: int) -> Command:
    for i in range(count):
        compile_text(f"lib{i}.so", WORK.format(i), "-shared", "-fPIC")
    calls = "".join(f"void *work{i}(void *); work{i}(0);" for i in range(count))
    return compile_text("libraries", f"int main() {{ {calls} }}",
                        *(f"./lib{i}.so" for i in range(count)))


def make_threads(count: int) -> Command:
    loop = f"for (int i = 0; i < {count}; i++)"
    return compile_text("threads", "#include <pthread.h>\n" + WORK.format("") + (
        f"int main() {{ pthread_t all[{count}]; {loop} pthread_create(all + i, 0, work, 0);"
        f"{loop} pthread_join(all[i], 0); }}"))


def write_legacy(n_calls: int, n_metrics: int) -> None:
    """A random tree of calls, in which each function has one statement that costs 1."""
    chance = random.Random(1)

    def values(inclusive: int) -> str:
        return "".join(f'<M n="{2 * i}" v="{inclusive}"/><M n="{2 * i + 1}" v="1"/>'
                       for i in range(n_metrics))

    def frame(size: int) -> str:
        calls, left = [], size - 1
        while left:
            part = chance.randint(1, max(left * 2 // 3, 1))
            calls.append(f'<C l="{chance.randint(1, 50)}">{frame(part)}</C>')
            left -= part
        return (f'<PF n="{chance.randrange(5000)}" lm="1" f="1" l="1">{values(size)}'
                f'<S l="2">{values(1)}</S>{"".join(calls)}</PF>\n')
    metrics = "".join(f'<Metric i="{2 * i}" n="m{i} (I)" t="inclusive"/>'
                      f'<Metric i="{2 * i + 1}" n="m{i} (E)" t="exclusive"/>' for i in range(n_metrics))
    names = "".join(f'<Procedure i="{i}" n="function{i}"/>' for i in range(5000))
    Path("run").mkdir()
    Path("run/experiment.xml").write_text(
        f'<HPCToolkitExperiment version="2.1">{metrics}<LoadModule i="1" n="app"/>'
        f'<File i="1" n="app.c"/>{names}<SecCallPathProfileData>{frame(n_calls)}'
        "</SecCallPathProfileData></HPCToolkitExperiment>")


def finish_row(setting: Setting, screen: Screen, what: str, making: list[float]) -> None:
    exports = (setting.time([setting.sonde, "report", "run", "-v", view, "-f", "csv"])[0]
               for view in ("functions", "top-down"))
    row(what, spread(making, "s"), *(spread(seconds, "s") for seconds in exports),
        spread([screen.open(Path("run"))[0] for _ in range(1 + setting.repeats)][1:], "s"))
    screen.close_window()
    shutil.rmtree("run")


def import_anew(setting: Setting) -> float:
    Path("run/experiment.xml").touch()
    return measure([setting.sonde, "info", "run"])[0]


def report(setting: Setting) -> None:
    run([*CC, PROGRAMS / "hazards" / "deep-stack.c", "-o", "deep"])
    programs: dict[str, Command] = {
        "clang compiling C++": ["clang++", "-O2", "-include", "bits/stdc++.h", "-c",
                                PROGRAMS / "names.cpp"],
        "600 shared libraries": make_libraries(600), "Very deep recursion": ["./deep"],
        "500 threads": make_threads(500)}
    screen = Screen(setting.sonde, Path("home").resolve())
    heading("Run", "Analysis or import", "Functions as CSV", "Top-down as CSV", "Window")
    try:
        for what, program in programs.items():
            run([setting.sonde, "record", "--no-analyze", "-o", "run", *program])
            finish_row(setting, screen, what, setting.time([setting.sonde, "analyze", "run"])[0])
        for n_calls, n_metrics in (30000, 1), (300000, 1), (10000, 80):
            write_legacy(n_calls, n_metrics)
            size = Path("run/experiment.xml").stat().st_size / 1e6
            what = f"XML of {size:.0f} MB (calls: {n_calls:,}; metrics: {n_metrics})"
            finish_row(setting, screen, what, setting.repeat(lambda: import_anew(setting)))
    finally:
        screen.close()
