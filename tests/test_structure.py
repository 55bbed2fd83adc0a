"""Functions, inlined calls, loops and lines, from every kind of build."""
import functools
import http.server
import re
import shutil
import threading
from pathlib import Path

import pytest

from driver import CC, CPU, PROGRAMS, Trial, cost, need, path_to

SPLIT_OFF = "objcopy --only-keep-debug names names.debug; strip names"
BUILDS = {
    "gcc": "g++ -O2 -g",
    "clang": "clang++ -O3 -g",
    "lto": "g++ -O2 -g -flto -fno-ipa-cp",
    "dwarf4-compressed-no-pie": "g++ -O2 -gdwarf-4 -gz -no-pie",
    "gcc-split": "g++ -O2 -g -gsplit-dwarf",
    "gcc-split-dwarf4": "g++ -O2 -gdwarf-4 -gsplit-dwarf",
    "clang-split": "clang++ -O2 -g -gsplit-dwarf",
    "lld-no-build-id": "clang++ -O2 -g -fuse-ld=lld -Wl,--build-id=none",
    "segments-apart": "g++ -O2 -g -Wl,-z,max-page-size=0x200000",
}


def line_of(marker: str) -> int:
    lines = (PROGRAMS / "names.cpp").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(marker))


def assert_whole_structure(trial: Trial) -> None:
    rows = trial.rows("top-down")
    inner = f"loop at names.cpp:{line_of('// inner')}"
    hottest = max((row for row in rows if row["name"] == inner), key=lambda row: float(row[CPU]))
    assert path_to(rows, hottest)[-4:] == [
        "grid::relax(std::string const&, int)", f"loop at names.cpp:{line_of('// outer')}",
        "grid::Field<long>::sweep(long) const", inner]
    assert float(hottest[CPU]) > 0.25 and hottest["file"] == str(PROGRAMS / "names.cpp")
    functions = {row["name"]: row for row in trial.rows("functions")}
    assert functions["grid::Field<long>::sweep(long) const"]["kind"] == "inline"
    assert "(anonymous namespace)::hidden(double)" in functions and "main" in functions


@pytest.mark.parametrize("compiler", BUILDS.values(), ids=BUILDS.keys())
def test_build(trial: Trial, compiler: str) -> None:
    need(compiler.split()[0])
    trial.shell(f"{compiler} -w @/names.cpp -o names")
    trial.record("./names")
    assert_whole_structure(trial)
    copy = trial.run_folder / "src" / str(PROGRAMS / "names.cpp").lstrip("/")
    assert copy.read_bytes() == (PROGRAMS / "names.cpp").read_bytes()


@pytest.mark.parametrize("inlining", ["always_inline", "noinline"])
def test_loop_whose_only_test_is_inlined(trial: Trial, inlining: str) -> None:
    (trial.folder / "app.c").write_text(f"""#include <stdlib.h>
        volatile long count, limit = 1000000, rounds;
        __attribute__(({inlining})) static void work(void) {{
          count = 0; do count++; while (count < limit);
        }}
        __attribute__((always_inline)) static void leave_at_last(void) {{
          if (++rounds == 300) exit(0);
        }}
        int main(void) {{
          for (;;) {{ work(); leave_at_last(); }}
        }}""")
    trial.shell(f"{CC} -w app.c -o app")
    trial.record("./app")
    rows = trial.rows("top-down")
    hottest = max((row for row in rows if row["name"] == "work"), key=lambda row: float(row[CPU]))
    assert path_to(rows, hottest)[-3:] == ["main", "loop at app.c:10", "work"]


def build_id(trial: Trial) -> str:
    found = re.search(r"Build ID: (\w+)", trial.must("readelf", "-n", "names").stdout)
    assert found
    return found[1]


def test_debug_link(trial: Trial) -> None:
    trial.shell(f"g++ -O2 -g @/names.cpp -o names; {SPLIT_OFF}; mkdir .debug; "
                "objcopy --add-gnu-debuglink=names.debug names; mv names.debug .debug")
    trial.record("./names")
    assert_whole_structure(trial)


def test_shared_debug_information(trial: Trial) -> None:
    need("dwz")
    trial.shell("g++ -O2 -g @/names.cpp -o names; cp names twin; dwz -m $PWD/common names twin")
    trial.record("./names")
    assert_whole_structure(trial)


def test_build_id_folder(trial: Trial) -> None:
    trial.shell(f"g++ -O2 -g @/names.cpp -o names; {SPLIT_OFF}")
    digest = build_id(trial)
    trial.shell(f"mkdir -p store/.build-id/{digest[:2]}; "
                f"mv names.debug store/.build-id/{digest[:2]}/{digest[2:]}.debug")
    trial.record("./names", SONDE_DEBUG_PATH=str(trial.folder / "store"))
    assert_whole_structure(trial)


def test_debuginfod(trial: Trial) -> None:
    if "libdebuginfod" not in trial.shell("/sbin/ldconfig -p").stdout:
        pytest.skip("libdebuginfod is not installed")
    trial.shell(f"g++ -O2 -g @/names.cpp -o names; {SPLIT_OFF}")
    served = trial.folder / "served" / "buildid" / build_id(trial)
    served.mkdir(parents=True)
    (trial.folder / "names.debug").rename(served / "debuginfo")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler,
                                directory=str(trial.folder / "served"))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        trial.record("./names", DEBUGINFOD_URLS=f"http://127.0.0.1:{server.server_port}")
        server.shutdown()
    assert_whole_structure(trial)


def test_stripped_code_is_grouped_by_function(trial: Trial) -> None:
    trial.shell("g++ -O2 -rdynamic @/names.cpp -o names")
    symbols = trial.must("nm", "-C", "names").stdout.splitlines()
    burn = int(next(line for line in symbols if " burn(" in line).split()[0], 16)
    trial.shell("strip names")
    trial.record("./names")
    rows = trial.rows("functions")
    assert cost(rows, f"names+{burn:#x}") == pytest.approx(0.1, abs=0.03)
    assert cost(rows, "grid::relax(std::string const&, int)") > 0.25
    assert any(row["name"].startswith("loop at names+0x") for row in trial.rows("flat"))
    assert str(trial.folder / "names") in trial.info()["audit"]["modules_without_debug_info"]


def test_vdso_has_names(trial: Trial) -> None:
    trial.shell(f"{CC} @/hazards/own-allocator.c -o clock")
    trial.record("sh", "-c", "for i in 1 2 3 4; do ./clock; done", options=["-e", "cpu@f2000"])
    rows = trial.rows("functions")
    assert any(row["module"] == "[vdso]" and "clock_gettime" in row["name"] for row in rows)


def test_fortran(trial: Trial) -> None:
    need("gfortran")
    trial.shell("gfortran -O2 -g -fno-inline @/loops.f90 -o loops")
    trial.record("./loops")
    lines = (PROGRAMS / "loops.f90").read_text().splitlines()
    outer, inner = (lines.index(text) + 1 for text in ("    do j = 2, n - 1", "      do i = 2, n - 1"))
    rows = trial.rows("top-down")
    hottest = max((row for row in rows if row["kind"] == "line"), key=lambda row: float(row[CPU]))
    path = path_to(rows, hottest)
    assert path[:3] == ["main thread", "main", "loops"]
    assert path[-4:-1] == ["stencil::relax", f"loop at loops.f90:{outer}", f"loop at loops.f90:{inner}"]


SHAPES = {"straight": "", "nest_of_three": "((()))", "two_in_a_row": "()()", "dispatch": "(())",
          "gives_up": "", "with_cold_part": "(())", "vectorised": "()"}


@pytest.mark.parametrize("compiler", [
    "x86_64-linux-gnu-gcc -fPIC -shared",
    "x86_64-linux-gnu-gcc -fPIC -shared -fcf-protection -Wl,-z,ibtplt",
    "x86_64-linux-gnu-gcc -fPIC -shared -fno-plt -fcf-protection",
    "x86_64-linux-gnu-gcc -fno-pie -no-pie -Wl,--unresolved-symbols=ignore-all,-e,straight",
    "x86_64-linux-gnu-gcc -fPIC -shared -ftree-vectorize -march=sapphirerapids "
    "-mprefer-vector-width=512",
    "clang --target=x86_64-linux-gnu -fPIC -shared -fuse-ld=lld -mavx512f",
    "aarch64-linux-gnu-gcc -fPIC -shared",
    "clang --target=aarch64-linux-gnu -fPIC -shared -fuse-ld=lld"])
def test_loops_in_machine_code(trial: Trial, build: Path, compiler: str) -> None:
    need(compiler.split()[0])
    trial.shell(f"{compiler} -O2 -nostdlib -Wl,--build-id=none @/shapes.c -o shapes")
    printed = trial.must(build / "tests" / "print-loops", "shapes").stdout.splitlines()
    found = {tuple(line.split(" ", 1)) for line in printed}
    calls = {name for word, name in found if word == "call"}
    assert found - {("call", name) for name in calls} == set(SHAPES.items())
    if "-shared" in compiler and "-fno-plt" not in compiler:
        assert calls == {"step@plt", "abort@plt", "rarely@plt"}


def test_moved_sources(trial: Trial) -> None:
    trial.shell(f"mkdir old; cp @/burn.h @/page-faults.c old; {CC} $PWD/old/page-faults.c -o faults; "
                "mkdir -p new/deep; mv old/* new/deep")
    trial.record("./faults")
    copy = trial.run_folder / "src" / str(trial.folder / "old" / "burn.h").lstrip("/")
    for options, is_found in [(["-I", "new"], False), (["-I", "new/+"], True),
                              (["-R", f"{trial.folder}/old=new/deep"], True)]:
        shutil.rmtree(trial.run_folder / "src", ignore_errors=True)
        trial.sonde("analyze", "run", *options)
        assert copy.exists() == is_found
    trial.sonde("analyze", "run", "-o", "again")
    assert (trial.folder / "again" / copy.relative_to(trial.run_folder)).exists()
