"""Writes a small experiment.xml database whose every number is known.

Each of eight ranks sets up for 1 s and solves for 2 s, or the last rank for 3 s. It then waits in
a barrier until 4 s have passed. Half of solving is the inlined `kernel`, in a loop. Whatever a
rank does takes 1,000 cycles a second, and only `kernel` counts FLOPs, 500 a second.
"""
import struct
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax.saxutils import quoteattr

RANKS = range(8)
TIME, CYCLES, FLOPS = METRICS = "CPUTIME (sec)", "PAPI_TOT_CYC", "PAPI_FP_OPS"
SETUP = "=setup<a, b> & \"é\""
PROCEDURES = ["<program root>", "main", SETUP, "solve", "kernel", "MPI_Barrier"]
TICK_US = 10000


@dataclass
class Element:
    id: int
    tag: str
    line: int
    name: str = ""
    children: list["Element"] = field(default_factory=list)

    def walk(self) -> list["Element"]:
        return [self] + [below for child in self.children for below in child.walk()]


IN_SETUP, IN_SOLVE, IN_KERNEL, IN_BARRIER = 7, 11, 13, 16
TREE = Element(2, "PF", 0, "<program root>", [Element(3, "C", 0, "", [Element(4, "PF", 30, "main", [
    Element(5, "C", 31, "", [Element(6, "PF", 1, SETUP, [Element(IN_SETUP, "S", 2)])]),
    Element(8, "C", 32, "", [Element(9, "PF", 20, "solve", [Element(10, "L", 21, "", [
        Element(IN_SOLVE, "S", 22),
        Element(12, "Pr", 10, "kernel", [Element(IN_KERNEL, "S", 11)])])])]),
    Element(14, "C", 33, "", [Element(15, "PF", 0, "MPI_Barrier", [Element(IN_BARRIER, "S", 0)])])
])])])


def list_samples(rank: int) -> list[int]:
    solving = [IN_SOLVE, IN_KERNEL] * (150 if rank == RANKS[-1] else 100)
    return [IN_SETUP] * 100 + solving + [IN_BARRIER] * (300 - len(solving))


def list_own(element: Element) -> list[Element]:
    return [element] + [below for child in element.children if child.tag not in ("C", "Pr")
                        for below in list_own(child)]


def list_costs(element: Element, samples: list[int]) -> list[float]:
    """Inclusive and exclusive, for each metric."""
    sides = [[e.id for e in side] for side in (element.walk(), list_own(element))]
    seconds = [sum(sample in side for sample in samples) * TICK_US / 1e6 for side in sides]
    kernel = samples.count(IN_KERNEL) * TICK_US / 1e6
    return [*seconds, *(1000 * s for s in seconds), *(500 * kernel * (IN_KERNEL in s) for s in sides)]


def format_element(element: Element, samples: list[int]) -> str:
    attributes = f'i="{element.id}" l="{element.line}"'
    if element.name:
        is_mpi = element.name.startswith("MPI_")
        attributes += f' n="{PROCEDURES.index(element.name)}" lm="{1 + is_mpi}" f="{1 + is_mpi}"'
    if element.tag == "S":
        attributes += f' it="{100 + element.id}"'
    values = "".join(f'<M n="{n}" v="{value:g}"/>'
                     for n, value in enumerate(list_costs(element, samples)) if value)
    inside = "".join(format_element(child, samples) for child in element.children)
    return f"<{element.tag} {attributes}>{values}\n{inside}</{element.tag}>\n"


def format_xml(version: str) -> str:
    columns = [(f"{name} ({side[0].upper()})", side)
               for name in METRICS for side in ("inclusive", "exclusive")]
    return "\n".join([
        f'<?xml version="1.0"?>\n<HPCToolkitExperiment version="{version}">',
        '<Header n="phases"/><SecCallPathProfile i="0" n="phases"><SecHeader><MetricTable>',
        *(f'<Metric i="{i}" n="{name}" v="final" t="{side}"/>'
          for i, (name, side) in enumerate(columns)),
        "</MetricTable><MetricDBTable>",
        *(f'<MetricDB i="{i}" n="{name}" t="{side}" db-glob="*.metric-db" db-id="{i}"/>'
          for i, (name, side) in enumerate(columns)),
        '</MetricDBTable><LoadModuleTable><LoadModule i="1" n="/work/phases"/>',
        '<LoadModule i="2" n="/usr/lib/libmpi.so.40"/></LoadModuleTable><FileTable>',
        '<File i="1" n="./src/work/phases.c"/><File i="2" n="&lt;unknown file&gt;"/>',
        "</FileTable><ProcedureTable>",
        *(f'<Procedure i="{i}" n={quoteattr(name)}/>' for i, name in enumerate(PROCEDURES)),
        "</ProcedureTable></SecHeader><SecCallPathProfileData>",
        format_element(TREE, [sample for rank in RANKS for sample in list_samples(rank)]),
        "</SecCallPathProfileData></SecCallPathProfile></HPCToolkitExperiment>\n"])


def pack_costs(rank: int) -> bytes:
    rows = [[0.0] * 6] + [list_costs(element, list_samples(rank)) for element in TREE.walk()]
    return b"HPCPROF-metricdb__00.10b" + struct.pack(
        f">II{6 * len(rows)}d", len(rows), 6, *(value for row in rows for value in row))


def pack_trace(rank: int) -> bytes:
    samples = list_samples(rank)
    return b"HPCRUN-trace______01.01b" + bytes(8) + b"".join(
        struct.pack(">QI", 10**15 + i * TICK_US, 100 + sample)
        for i, sample in enumerate(samples + samples[-1:]))


def merge(parts: list[bytes]) -> bytes:
    index, at = struct.pack(">II", 1, len(parts)), 8 + 16 * len(parts)
    for rank, part in enumerate(parts):
        index += struct.pack(">IIQ", rank, 0, at)
        at += len(part)
    return index + b"".join(parts) + bytes.fromhex("ffffffffdeadf00d")


def write(folder: Path, side_files: str = "single", version: str = "2.1") -> None:
    """`side_files` is "single", "merged" or "none"."""
    (folder / "src" / "work").mkdir(parents=True)
    (folder / "src/work/phases.c").write_text("".join(f"line {n}\n" for n in range(1, 41)))
    (folder / "experiment.xml").write_text(format_xml(version))
    for pack, suffix, merged in ((pack_costs, "metric-db", "experiment-1.mdb"),
                                 (pack_trace, "hpctrace", "experiment.mt")):
        if side_files == "merged":
            (folder / merged).write_bytes(merge([pack(rank) for rank in RANKS]))
        for rank in RANKS if side_files == "single" else []:
            (folder / f"phases-{rank:06}-000-7f0101-42-0.{suffix}").write_bytes(pack(rank))
