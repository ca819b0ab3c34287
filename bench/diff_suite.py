"""What `cl2cm diff` costs on large buffers, beside the same program on each side alone."""

import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from implementations import Implementation
from report import Table, figure, ratio
from session import BENCH, Session

BUFFER_BYTES = 400e6
CASES: dict[str, tuple[list[str], list[str]]] = {
    "whole buffers": ([], ["50000000"]),
    "whole buffers, three cases saved": (["--save", "."], ["50000000", "-DFAULT"]),
    "1 MB of each": ([], ["250000"]),
    "1 MB of each, three cases saved": (["--save", "."], ["250000", "-DFAULT"]),
}


@dataclass
class Cost:
    seconds: float
    processor_seconds: float
    peak_bytes: int
    saved_bytes: int


def process_tree(pid: int) -> list[int]:
    children = [int(word) for path in Path(f"/proc/{pid}/task").glob("*/children") for word in path.read_text().split()]
    return [pid, *(descendant for child in children for descendant in process_tree(child))]


def memory_in_use(pid: int) -> int:
    """The private memory of a process and its descendants, and each piece of their shared memory once."""
    private = 0
    shared: dict[int, int] = {}
    for each in process_tree(pid):
        fields = dict(line.split(":", 1) for line in Path(f"/proc/{each}/status").read_text().splitlines())
        private += 1024 * int(fields.get("RssAnon", "0").split()[0])
        for link in Path(f"/proc/{each}/fd").iterdir():
            if str(link.readlink()).startswith("/memfd:"):
                shared[link.stat().st_ino] = 512 * link.stat().st_blocks
    return private + sum(shared.values())


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(session: Session, who: Implementation, command: list[str], status: int) -> Cost:
    with tempfile.TemporaryDirectory(dir=session.scratch) as folder, tempfile.TemporaryFile() as errors:
        start, processor_start, peak = time.perf_counter(), processor_time(), 0
        process = subprocess.Popen(command, env=who.environment(), cwd=folder, stdout=errors, stderr=errors)
        while process.poll() is None:
            try:
                peak = max(peak, memory_in_use(process.pid))
            except OSError:
                pass  # a process or a descriptor went away meanwhile
            time.sleep(0.02)
        seconds = time.perf_counter() - start
        if process.returncode != status:
            errors.seek(0)
            session.fault(who.name, f"{' '.join(command)} ended with status {process.returncode}: {errors.read()[-400:]!r}")
        saved = sum(path.stat().st_size for path in Path(folder).iterdir())
        return Cost(seconds, processor_time() - processor_start, peak, saved)


def diff(session: Session) -> str:
    ours, reference = session.implementations[:2]
    result = Table(["Three launches", "Both alone (s)", "diff (s)", "Time", "Processor time", "Memory / buffers", "Cases (MB)"])
    for name in filter(session.wants, CASES):
        options, arguments = CASES[name]
        host = [sys.executable, str(BENCH / "diff_host.py"), *arguments]
        runs = [(ours, host, 0), (reference, host, 0)]
        runs.append((ours, [str(session.build / "bin/cl2cm"), "diff", *options, "--", *host], 1 if options else 0))
        # The first run of each fills the kernel caches.
        *alone, both = (min((measure(session, *run) for _ in range(3)), key=lambda cost: cost.seconds) for run in runs)
        seconds = sum(cost.seconds for cost in alone)
        processor = ratio(both.processor_seconds, sum(cost.processor_seconds for cost in alone))
        result.rows.append(
            [name, figure(seconds), figure(both.seconds), ratio(both.seconds, seconds), processor]
            + [ratio(both.peak_bytes, BUFFER_BYTES), figure(both.saved_bytes / 1e6 if options else None)]
        )
    return result.markdown()
