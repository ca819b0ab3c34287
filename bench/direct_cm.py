#!/usr/bin/python3
"""Compares the simulated cycles of translated kernels with those of CM that was written directly for them.

    bench/direct_cm.py [--gpu TARGET] [KERNEL...]
"""

import argparse
import hashlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

ROOT = Path(__file__).resolve().parent.parent
DIRECT = ROOT / "testdata/direct_cm"
WIDTH, HEIGHT = 1024, 512
ELEMENTS = 1 << 16


def launch(name: str) -> None:
    """Runs one kernel as an OpenCL host, and prints a hash of its output."""
    context = cl.Context(cl.get_platforms()[0].get_devices())
    queue = cl.CommandQueue(context)
    flags = cl.mem_flags.COPY_HOST_PTR
    data = np.random.default_rng(1).integers(0, 256, (HEIGHT, WIDTH), np.uint8)
    if name in ("saxpy", "scan"):
        data = data.ravel()[:ELEMENTS].astype(np.float32 if name == "saxpy" else np.int32)
    is_image = name in ("dilate_image", "soften")
    pixels = cl.channel_type.UNORM_INT8 if name == "soften" else cl.channel_type.UNSIGNED_INT8
    src, dst, spare = (
        cl.Image(context, flags, cl.ImageFormat(cl.channel_order.R, pixels), (WIDTH, HEIGHT), hostbuf=data)
        if is_image
        else cl.Buffer(context, flags, hostbuf=data)
        for _ in range(3)
    )
    plane = [(WIDTH, HEIGHT), None]
    launches: dict[str, list[Any]] = {
        "saxpy": [(ELEMENTS,), None, src, dst, np.float32(3), np.int32(ELEMENTS)],
        "scan": [(ELEMENTS,), (128,), src, dst, spare, np.int32(ELEMENTS)],
        "downsample_2x": [(WIDTH // 2, HEIGHT // 2), None, src, dst, np.int32(WIDTH), np.int32(WIDTH // 2)],
        "dilate_image": [*plane, src, dst],
        "soften": [*plane, dst, np.uint32(0), src],
    }
    program = cl.Program(context, (ROOT / f"testdata/opencl/{name}.cl").read_text()).build()
    getattr(program, name)(queue, *launches.get(name, [*plane, src, dst, np.int32(WIDTH), np.int32(HEIGHT)]))
    cl.enqueue_copy(queue, data, dst, **({"origin": (0, 0), "region": (WIDTH, HEIGHT)} if is_image else {}))
    print(hashlib.sha256(data.tobytes()).hexdigest())


def simulate(name: str, gpu: str, *options: str) -> tuple[int, str]:
    with tempfile.TemporaryDirectory() as folder:
        cost = Path(folder) / "cost.json"
        command = [str(ROOT / "build/bin/cl2cm"), "run", "--backend=sim", f"--gpu={gpu}", f"--cost={cost}", *options]
        host = subprocess.run([*command, "--", sys.executable, __file__, "--launch", name], capture_output=True, text=True)
        if host.returncode != 0:
            sys.exit(host.stderr)
        return json.loads(cost.read_text())["kernels"][0]["cl2cm"]["cycles"], host.stdout


def main() -> None:
    names = sorted(path.stem for path in DIRECT.glob("*.cpp"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=names)
    parser.add_argument("--gpu", default="tgllp")
    parser.add_argument("--launch", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.launch:
        launch(options.launch)
        return
    print("| Kernel | Translated | Direct | Ratio |\n|---|--:|--:|--:|")
    for name in options.kernels:
        if name not in names:
            parser.error(f"{name} is none of {', '.join(names)}")
        translated, output = simulate(name, options.gpu)
        direct, direct_output = simulate(name, options.gpu, f"--override={DIRECT}")
        if output != direct_output:
            sys.exit(f"the two forms of {name} give different results")
        print(f"| `{name}` | {translated:,} | {direct:,} | {translated / direct:.2f} |", flush=True)


if __name__ == "__main__":
    main()
