"""OpenMP under both runtimes, and locks."""
import pytest

from driver import CC, PROGRAMS, Trial, cost, need, path_to, read_facts

CAUSED = "Wait caused (I)"
both = pytest.mark.parametrize("compiler", ["gcc", "clang"])


def record(trial: Trial, compiler: str, way: str, **variables: str) -> str:
    need(compiler)
    trial.build(f"{compiler} -O2 -g -fopenmp @/counted/openmp.c -o openmp")
    output = trial.record("./openmp", way, **variables).stdout
    trial.check_facts(output, tolerance=0.15)
    return output


def check_waits(trial: Trial, output: str) -> None:
    assert read_facts(output, ["Wait caused"])["guilty", "Wait caused"] > 0.2
    trial.check_facts(output, ["Wait caused", "OpenMP wait"], tolerance=0.25)


def at(construct: str, directive: str, after: str) -> str:
    """The name of the first such directive after a function's start."""
    text = (PROGRAMS / "counted" / "openmp.c").read_text()
    place = text.index(f"#pragma omp {directive}", text.index(f"void {after}("))
    return f"{construct} at openmp.c:{text.count(chr(10), 0, place) + 1}"


def callers(trial: Trial, name: str) -> set[tuple[str, ...]]:
    rows = trial.rows("top-down")
    return {tuple(step for step in path_to(rows, row) if not step.startswith("loop at"))
            for row in rows if row["name"] == name and float(row["CPU time (I)"]) > 0}


@both
@pytest.mark.parametrize("policy", ["active", "passive"])
@pytest.mark.alone
def test_unbalanced_loop(trial: Trial, compiler: str, policy: str) -> None:
    check_waits(trial, record(trial, compiler, "unbalanced", OMP_WAIT_POLICY=policy))
    opener = ("main thread", "main", "unbalanced")
    assert callers(trial, "guilty") == {
        (*opener, at("parallel region", "parallel", "unbalanced"), "guilty")}
    assert trial.total("OpenMP work") == pytest.approx(0.6, rel=0.15)
    assert trial.total("Serial time") == pytest.approx(0.2, abs=0.06)
    assert trial.total("OpenMP overhead") < 0.08


@both
@pytest.mark.alone
def test_nested_regions(trial: Trial, compiler: str) -> None:
    record(trial, compiler, "nested", OMP_WAIT_POLICY="passive")
    assert callers(trial, "innocent") == {(
        "main thread", "main", "nested", at("parallel region", "parallel", "nested"), "inner",
        at("parallel region", "parallel", "inner"), "innocent")}
    assert trial.info()["profiles"] == 4


@both
@pytest.mark.alone
def test_tasks(trial: Trial, compiler: str) -> None:
    record(trial, compiler, "tasks")
    for path in callers(trial, "innocent"):
        assert path[:3] == ("main thread", "main", "tasks")
        assert path[-2] == at("task", "task", "tasks")
    assert trial.total("OpenMP work") == pytest.approx(0.4, rel=0.15)
    assert trial.total("OpenMP wait") < 0.1


def test_tasks_of_the_closing_barrier_lie_in_their_region(trial: Trial) -> None:
    record(trial, "gcc", "many-bodies")
    region = ("main thread", "main", "many_bodies", at("parallel region", "parallel", "many_bodies"))
    paths = callers(trial, "innocent")
    assert {path[:4] for path in paths} == {region}
    assert all(len(path) == 6 and path[4].startswith("task at") for path in paths)
    assert trial.total("OpenMP work") == pytest.approx(0.4, rel=0.15)


def test_doacross_waits(trial: Trial) -> None:
    record(trial, "gcc", "doacross", OMP_WAIT_POLICY="active")
    assert trial.total("OpenMP wait") > 0.15 and trial.total("OpenMP overhead") < 0.05


@both
def test_teams_on_the_host(trial: Trial, compiler: str) -> None:
    record(trial, compiler, "league", KMP_TEAMS_THREAD_LIMIT="2")
    assert {path[:3] for path in callers(trial, "innocent")} == {("main thread", "main", "league")}


@both
@pytest.mark.alone
def test_critical_section(trial: Trial, compiler: str) -> None:
    check_waits(trial, record(trial, compiler, "critical"))


def test_each_library_keeps_its_own_runtime(trial: Trial) -> None:
    need("clang")
    plugin = "-O2 -shared -fPIC -fopenmp -DENTRY=entry @/counted/team-plugin.c"
    trial.build(f"gcc {plugin} -o gnu.so; clang {plugin} -o llvm.so; "
                f"{CC} -DENTRY=main @/counted/team-plugin.c -o host")
    command = ["./host", "./gnu.so", "./llvm.so"]
    assert trial.record(*command).stdout == trial.must(*command).stdout == "7\n" * 4 + "has no MPI\n"


@pytest.mark.parametrize("sleeps", ["", "sleeps"])
@pytest.mark.alone
def test_contended_mutex(trial: Trial, sleeps: str) -> None:
    trial.build(f"{CC} @/counted/locks.c -o locks")
    trial.check_facts(trial.record("./locks", sleeps).stdout, ["Wait caused"], tolerance=0.3)
    assert cost(trial.rows("functions"), "guilty", CAUSED) > 0.9 * trial.total("Wait caused")
