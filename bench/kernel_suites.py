"""The parts of the benchmark that time single kernels."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from assorted_cases import ASSORTED
from cases import KERNELS
from implementations import OURS, REFERENCE, Implementation
from irregular_cases import IRREGULAR
from report import Table, chart, figure, ratio
from session import BENCH, Session

Times = dict[str, float | None]

HAND = "by hand"
HAND_VECTORISED = ["box_bytes", "sobel", "convolve_floats", "transpose_bytes", "gemm_naive"]
# LLVM 22's SPIR-V back end gets an unsigned convert_uint4 and a reversal of 9 bits wrong.
MISCOMPILED = ["blur_radius", "fourier_groups"]
COMPUTE_BOUND = ["mandelbrot", "nbody", "bilateral", "gemm_tiled"]


def measure(session: Session, who: Implementation, names: list[str], native: bool = False) -> Times:
    """Milliseconds for each case, or None if it failed or gave a wrong result."""
    times: Times = {}
    runner = str(session.build / "bench/libbench_native.so") if native else "opencl"
    mode = "save" if who.name == REFERENCE else "check"
    while left := [name for name in names if name not in times]:
        worker = [sys.executable, str(BENCH / "kernel_worker.py"), str(session.results), mode, str(session.seconds)]
        done = subprocess.run([*worker, runner, *left], env=who.environment(), capture_output=True, text=True)
        for result in (json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")):
            times[result["name"]] = None if result["fault"] else result["ms"]
            if result["fault"]:
                session.fault(who.name, f"{result['name']}: {result['fault']}")
        if failed := next((name for name in left if name not in times), None):
            times[failed] = None
            session.fault(who.name, f"{failed} ended with status {done.returncode}: {done.stderr[-600:]}")
    return times


def measure_peer(session: Session, who: Implementation, names: list[str], native: bool = False) -> Times:
    path = session.results / f"{who.name}.json"
    known: Times = json.loads(path.read_text()) if path.exists() else {}
    known |= measure(session, who, [name for name in names if not session.reuse_peers or name not in known], native)
    path.write_text(json.dumps(known))
    return {name: known[name] for name in names}


def best_of_rounds(session: Session, one_round: Callable[[], dict[str, Times]]) -> dict[str, Times]:
    """Everyone takes turns, so that a busy spell of a shared machine does not fall on one alone."""
    best = one_round()
    for _ in range(session.rounds - 1):
        for who, times in one_round().items():
            best[who] = {name: min(new, old) if new and (old := best[who][name]) else None for name, new in times.items()}
    return best


def kernels(session: Session) -> str:
    return compare(session, [name for name in KERNELS if session.wants(name)], "kernels.svg")


def irregular(session: Session) -> str:
    return compare(session, [name for name in IRREGULAR if session.wants(name)], "irregular.svg")


def assorted(session: Session) -> str:
    return compare(session, [name for name in ASSORTED if session.wants(name)], None)


def compare(session: Session, names: list[str], chart_name: str | None) -> str:
    levels = [session.ours]
    if "avx512bw" in Path("/proc/cpuinfo").read_text():
        levels.append(session.ours.variant("cl2cm AVX2", CL2CM_CPU_LEVEL="avx2"))

    def one_round() -> dict[str, Times]:
        peers = {who.name: measure_peer(session, who, names) for who in session.implementations[1:]}
        limits = measure_peer(session, session.ours.variant(HAND), [n for n in names if n in HAND_VECTORISED], True)
        return {**{who.name: measure(session, who, names) for who in levels}, **peers, HAND: limits}

    columns = best_of_rounds(session, one_round)
    by_hand = columns.pop(HAND)
    best = {name: min((t for peer in session.names[1:] if (t := columns[peer][name])), default=None) for name in names}
    table = Table(["Kernel (ms)", *columns, "Best peer / cl2cm", "By hand", "cl2cm / by hand"])
    for name in names:
        time, limit = columns[OURS][name], by_hand.get(name)
        cells = [figure(column[name]) for column in columns.values()]
        table.rows.append([name, *cells, ratio(best[name], time), figure(limit), ratio(time, limit)])
    speedups = {name: peer / time for name in names if (peer := best[name]) and (time := columns[OURS][name])}
    if speedups:
        means = [[time for name in speedups if (time := column[name])] for column in columns.values()]
        cells = [figure(statistics.geometric_mean(times) if len(times) == len(speedups) else None) for times in means]
        table.rows.append(["Geometric mean", *cells, ratio(statistics.geometric_mean(speedups.values()), 1), "", ""])
    if speedups and chart_name:
        (session.results / chart_name).write_text(chart(speedups))
    if not by_hand:
        table = Table(table.header[:-2], [row[:-2] for row in table.rows])
    return table.markdown()


def spirv(session: Session) -> str:
    """Clang's modules against their sources, both on cl2cm."""
    compiler = ["clang-22", "--target=spirv64", "-O2", "-w", "-mllvm", "--spirv-ext=+SPV_KHR_bit_instructions", "-c"]
    for path in (BENCH / "kernels").glob("*.cl"):
        subprocess.run([*compiler, path, "-o", session.results / f"{path.stem}.spv"], check=True)
    groups = {"Ordinary": KERNELS, "Irregular": IRREGULAR}
    names = [name for cases in groups.values() for name in cases if session.wants(name) and name not in MISCOMPILED]
    if missing := [name for name in names if not (session.results / f"{name}.npz").exists()]:
        measure_peer(session, session.implementations[1], missing)
    forms = {"source": session.ours, "module": session.ours.variant(OURS, BENCH_SPIRV=str(session.results))}
    source, module = best_of_rounds(session, lambda: {form: measure(session, who, names) for form, who in forms.items()}).values()
    table = Table(["Kernels", "Count", "Speed from SPIR-V / from source", "Lowest"])
    for group, cases in groups.items():
        speeds = {name: old / new for name in names if name in cases and (old := source[name]) and (new := module[name])}
        if speeds:
            lowest = min(speeds, key=lambda name: speeds[name])
            mean = statistics.geometric_mean(speeds.values())
            table.rows.append([group, str(len(speeds)), ratio(mean, 1), f"{ratio(speeds[lowest], 1)} ({lowest})"])
    return table.markdown()


def denoiser(session: Session) -> str:
    def one_round() -> dict[str, Times]:
        peers = {who.name: measure_peer(session, who, ["denoiser"]) for who in session.implementations[1:]}
        serial = measure_peer(session, session.ours.variant("Serial C"), ["denoiser"], True)
        return {OURS: measure(session, session.ours, ["denoiser"]), **peers, "Serial C": serial}

    times = best_of_rounds(session, one_round)
    cells = [figure(time["denoiser"]) for time in times.values()]
    speedup = ratio(times["Serial C"]["denoiser"], times[OURS]["denoiser"])
    return Table(["ms", *times, "Serial C / cl2cm"], [["1080p frame", *cells, speedup]]).markdown()


def scaling(session: Session) -> str:
    names = [name for name in COMPUTE_BOUND if session.wants(name)]
    sizes = ["sobel", "sobel_tenfold"]
    if missing := [name for name in names + sizes if not (session.results / f"{name}.npz").exists()]:
        measure_peer(session, session.implementations[1], missing)
    cores = len(os.sched_getaffinity(0))

    def one_round() -> dict[str, Times]:
        alone = measure(session, session.ours.variant(OURS, CL2CM_THREADS="1"), names)
        return {"one": alone, "all": measure(session, session.ours, names + sizes)}

    one, many = best_of_rounds(session, one_round).values()
    rows = [[name, figure(one[name]), figure(many[name]), ratio(one[name], many[name])] for name in names]
    threads = Table(["Kernel (ms)", "1 thread", f"{cores} threads", "Gain"], rows)
    small, large = (many[name] for name in sizes)
    growth = [["sobel", figure(small), figure(large), ratio(large, small)]]
    return threads.markdown() + "\n" + Table(["Kernel (ms)", "1920x1080", "1920x10800", "Growth"], growth).markdown()
