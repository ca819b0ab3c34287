#!/usr/bin/python3
"""Compares cl2cm with other OpenCL implementations on this CPU. docs/performance.md describes the method."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

sys.dont_write_bytecode = True

import application_suite
import diff_suite
import growth_suite
import kernel_suites
import program_suites
from implementations import find_implementations, install_peers
from report import replace_section
from session import BENCH, Session

SUITES: dict[str, Callable[[Session], str]] = {
    "kernels": kernel_suites.kernels,
    "irregular": kernel_suites.irregular,
    "spirv": kernel_suites.spirv,
    "assorted": kernel_suites.assorted,
    "denoiser": kernel_suites.denoiser,
    "scaling": kernel_suites.scaling,
    "ffmpeg": program_suites.ffmpeg,
    "hosts": program_suites.hosts,
    "applications": application_suite.applications,
    "latency": program_suites.latency,
    "memory": program_suites.memory,
    "growth": growth_suite.growth,
    "diff": diff_suite.diff,
}


def describe_machine() -> str:
    info = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    flags = info.get("flags", "").split()
    vectors = "AVX-512" if "avx512bw" in flags else "AVX2" if "avx2" in flags else "128-bit vectors"
    model = f"{info.get('model name', 'unknown')} (family {info.get('cpu family', '?')}, model {info.get('model', '?')})"
    kind = "virtual cores" if "hypervisor" in flags else "cores"
    return f"Machine: {len(os.sched_getaffinity(0))} {kind} of {model}, with {vectors}.\n"


def parse_arguments() -> argparse.Namespace:
    build = BENCH.parent / "build"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)}; default: all")
    parser.add_argument("-k", "--only", default="", help="only rows whose names hold one of these, comma-separated")
    parser.add_argument("-r", "--reuse-peers", action="store_true", help="take peers' kernel times from earlier runs")
    parser.add_argument("--seconds", type=float, default=0.2, help="how long each kernel is repeated")
    parser.add_argument("--rounds", type=int, default=3, help="how often all implementations take turns at kernels")
    parser.add_argument("--build", type=Path, default=build)
    parser.add_argument("--results", type=Path, default=build / "bench/results", help="keeps outputs and the chart")
    parser.add_argument("--peers", type=Path, default=build / "peers", help="holds the prefixes pocl7 and intel")
    parser.add_argument("--install-peers", action="store_true", help="fetch them from conda-forge with micromamba")
    parser.add_argument("--update-docs", action="store_true", help="rewrite the figures of docs/performance.md")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"unknown suite {unknown.pop()}")
    if arguments.update_docs and (arguments.only or arguments.reuse_peers):
        parser.error("the documented figures come from whole suites in one run")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    build, peers, results = (path.resolve() for path in (arguments.build, arguments.peers, arguments.results))
    if not (build / "lib/cl2cm/libcl2cm.so").exists():
        raise SystemExit(f"cl2cm is not built in {build}; run scripts/build")
    if arguments.install_peers:
        install_peers(peers)
    if not arguments.reuse_peers or not (build / "bench/libbench_native.so").exists():
        subprocess.run(["cmake", "--build", build, "--target", "bench"], check=True, stdout=subprocess.DEVNULL)
    results.mkdir(parents=True, exist_ok=True)
    docs = BENCH.parent / "docs"
    with tempfile.TemporaryDirectory() as folder:
        implementations = find_implementations(build, peers, Path(folder))
        only = arguments.only.split(",") if arguments.only else []
        session = Session(
            build, Path(folder), results, implementations, arguments.seconds, arguments.rounds, only, arguments.reuse_peers
        )
        page, machine = docs / "performance.md", describe_machine()
        if arguments.update_docs and not arguments.suites:
            replace_section(page, "machine", machine)
        for name in arguments.suites or SUITES:
            text = SUITES[name](session)
            print(text, flush=True)
            if arguments.update_docs:
                is_page_machine = f"<!-- machine -->\n{machine}" in page.read_text()
                replace_section(page, name, text if is_page_machine else f"{machine}\n{text}")
            chart = results / f"{name}.svg"
            if chart.exists() and arguments.update_docs:
                shutil.copy(chart, docs)
            elif chart.exists() and not only:
                print(f"Chart: {chart}\n")
    return 1 if session.faults else 0


if __name__ == "__main__":
    sys.exit(main())
