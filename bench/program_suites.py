"""The parts of the benchmark that time whole programs."""

import ctypes
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from implementations import INTEL, OURS, REFERENCE, Implementation
from report import Table, figure, ratio
from session import BENCH, Session

TIME_LIMIT = 60
PR_SET_CHILD_SUBREAPER = 36
FFMPEG = ["ffmpeg", "-nostdin", "-v", "error", "-y"]


@dataclass
class Filter:
    opencl: str
    plain: str  # FFmpeg's nearest filter in C
    frames: int
    compared: bool = True


FILTERS = {
    "unsharp": Filter("unsharp_opencl", "unsharp", 40),
    "sobel": Filter("sobel_opencl", "sobel", 40),
    "avgblur": Filter("avgblur_opencl=3", "avgblur=3", 40),
    "transpose": Filter("transpose_opencl=1", "transpose=1", 40),
    "nlmeans": Filter("nlmeans_opencl=s=5:p=3:r=5", "nlmeans=s=5:p=3:r=5", 3),
    # A rounding error can move a feature point, and with it the whole frame.
    "deshake": Filter("deshake_opencl", "deshake", 3, compared=False),
}


def run_once(session: Session, who: Implementation, command: list[str], cold: bool = False) -> float | None:
    """Seconds from start to exit. The working directory is fresh, as hosts keep caches there."""
    environment = who.environment(cold)
    with tempfile.TemporaryDirectory(dir=who.caches) as folder:
        start = time.perf_counter()
        try:
            done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired:
            session.fault(who.name, f"{command[0]} took over {TIME_LIMIT} s")
            return None
        seconds = time.perf_counter() - start
    if done.returncode == 0:
        return seconds
    session.fault(who.name, f"{' '.join(command)} ended with status {done.returncode}: {done.stderr[-400:]!r}")
    return None


def shortest(session: Session, who: Implementation, command: list[str]) -> float | None:
    times: list[float] = []
    while len(times) < 3 and sum(times) < 1.2:
        seconds = run_once(session, who, command)
        if seconds is None:
            return None
        times.append(seconds)
    return min(times)


def cold_and_warm(session: Session, who: Implementation, name: str, command: list[str]) -> tuple[float | None, float | None]:
    """Seconds of the first run and of later ones. A loader layer offers the device as any type, and sees the launches."""
    launched = who.caches / f"{name}.launched"
    layer = session.build / "bench/libbench_layer.so"
    watched = who.variant(who.name, OPENCL_LAYERS=str(layer), BENCH_LAUNCH_MARK=str(launched))
    cold = run_once(session, watched, command)
    if cold and not launched.exists():
        session.fault(who.name, f"{name} launched no kernel")
        return None, None
    return cold, cold and shortest(session, watched, command)


def clip(session: Session, width: int = 1920, height: int = 1080) -> str:
    """Ten frames of a shaking test picture."""
    path = session.scratch / f"{width}x{height}.y4m"
    if not path.exists():
        source = f"testsrc2=s={width + 40}x{height + 40},crop={width}:{height}:20+8*sin(n*2):20+8*cos(n*3)"
        subprocess.run([*FFMPEG, "-f", "lavfi", "-i", source, "-frames:v", "10", "-pix_fmt", "yuv420p", path], check=True)
    return str(path)


def ffmpeg_command(source: str, name: str, frames: int, output: Path | None = None) -> list[str]:
    device = ["-init_hw_device", "opencl=d:0.0", "-filter_hw_device", "d"] if "_opencl" in name else []
    upload, download = ("hwupload,", ",hwdownload,format=yuv420p") if device else ("", "")
    graph = f"trim=end_frame={frames},{upload}{name}{download}"
    sink = ["-f", "rawvideo", str(output)] if output else ["-f", "null", "-"]
    return [*FFMPEG, *device, "-stream_loop", str((frames - 1) // 10), "-i", source, "-vf", graph, *sink]


def ffmpeg(session: Session) -> str:
    table = Table(["Filter (s)", "Frames", *session.names, "FFmpeg's C", "Intel / cl2cm", "POCL 3.1 / cl2cm"])
    source = clip(session)
    for name, spec in FILTERS.items():
        if not session.wants(name):
            continue
        times: dict[str, float | None] = {}
        frames = {who.name: who.caches / "frames.raw" for who in session.implementations}
        for who in session.implementations:
            warmed = run_once(session, who, ffmpeg_command(source, spec.opencl, 1, frames[who.name]))
            times[who.name] = warmed and shortest(session, who, ffmpeg_command(source, spec.opencl, spec.frames))
        if spec.compared and times[OURS] and times[REFERENCE]:
            ours, theirs = (np.fromfile(frames[who], np.uint8).astype(np.int16) for who in (OURS, REFERENCE))
            if ours.size == 0 or ours.shape != theirs.shape or np.abs(ours - theirs).max() > 1:
                session.fault(OURS, f"{name}: pixels differ from POCL's by more than one level")
                times[OURS] = None
        plain = shortest(session, session.ours, ffmpeg_command(source, spec.plain, spec.frames))
        ratios = [ratio(times.get(peer), times[OURS]) for peer in (INTEL, REFERENCE)]
        table.rows.append([name, str(spec.frames), *map(figure, times.values()), figure(plain), *ratios])
    return table.markdown()


def hosts(session: Session) -> str:
    picture = session.scratch / "picture.png"
    subprocess.run([*FFMPEG, "-i", clip(session), "-frames:v", "1", "-pix_fmt", "rgba", picture], check=True)
    blurs = ["gegl:box-blur", "radius=5", "gegl:motion-blur-linear", "gegl:edge-laplace"]
    x264 = ["x264", "--preset", "veryfast", "-o", "/dev/null", clip(session, 1280, 720)]
    gegl = ["gegl", str(picture), "-o", "out.ppm", "--", *blurs]
    opencv = [sys.executable, str(BENCH / "opencv_host.py")]
    programs = {
        "x264": ([*x264, "--opencl"], x264),
        "GEGL": (["env", "GEGL_USE_OPENCL=cpu", *gegl], ["env", "GEGL_USE_OPENCL=no", *gegl]),
        "OpenCV": (["env", "OPENCV_OPENCL_DEVICE=:CPU:0", *opencv, "opencl"], [*opencv, "plain"]),
    }
    table = Table(["Program (s)", *session.names, "Without OpenCL"])
    for name, (accelerated, plain) in programs.items():
        if not session.wants(name):
            continue
        cold, warm = zip(*(cold_and_warm(session, who, name, accelerated) for who in session.implementations))
        table.rows.append([f"{name}, cold", *map(figure, cold), ""])
        table.rows.append([f"{name}, warm", *map(figure, warm), figure(shortest(session, session.ours, plain))])
    return table.markdown()


def latency(session: Session) -> str:
    rows = [["First kernel of a process (ms)"], ["Build and first run of a further kernel (ms)"], ["Launch plus finish (µs)"]]
    for who in session.implementations:
        command = [session.build / "bench/bench_latency"]
        runs = [subprocess.run(command, env=who.environment(cold=True), capture_output=True) for _ in range(2)]
        if any(run.returncode != 0 for run in runs):
            session.fault(who.name, f"bench_latency failed: {runs[0].stderr!r}")
        for index, (row, scale) in enumerate(zip(rows, (1, 1, 1000))):
            times = [float(run.stdout.split()[index]) * scale for run in runs if run.returncode == 0]
            row.append(figure(min(times, default=None)))
    return Table(["Latency", *session.names], rows).markdown()


def peak_megabytes(who: Implementation, command: list[str], cold: bool) -> float | None:
    """The largest sum of the high-water marks of the processes that the command starts."""

    def children(pid: str) -> set[str]:
        return {child for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()}

    def marks(pid: str) -> int:
        try:
            own = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
            return (int(own[1]) if own else 0) + sum(marks(child) for child in children(pid))
        except OSError:
            return 0

    # A helper process that detaches from its host then becomes a child of this one, and is counted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    earlier = children("self")
    peak = 0
    with subprocess.Popen(command, env=who.environment(cold), stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, sum(marks(pid) for pid in children("self") - earlier))
            time.sleep(0.005)
    return peak / 1024 if process.returncode == 0 else None


def memory(session: Session) -> str:
    command = ffmpeg_command(clip(session), FILTERS["unsharp"].opencl, 8)
    table = Table(["Peak memory (MiB)", *session.names])
    for who in session.implementations:
        run_once(session, who, ffmpeg_command(clip(session), FILTERS["unsharp"].opencl, 1))
    for label, cold in (("unsharp, cold cache", True), ("unsharp, warm cache", False)):
        table.rows.append([label, *(figure(peak_megabytes(who, command, cold)) for who in session.implementations)])
    return table.markdown()
