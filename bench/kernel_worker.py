"""Times cases on the one OpenCL implementation that the environment shows, or on the native code of libbench_native.

Usage: kernel_worker.py REFERENCES save|check SECONDS opencl|NATIVE_LIBRARY CASE...
Prints a line of JSON for each case. With BENCH_SPIRV, the programs are the modules in that folder.
"""

import ctypes
import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from cases import CASES
from launches import Array, Buffer, Case, Image, Launch, Local

MIN_RUNS = 3


def buffers_of(launches: list[Launch]) -> list[Buffer]:
    return list(dict.fromkeys(each for launch in launches for each in launch.arguments if isinstance(each, Buffer)))


def scalar(number: int | float) -> Array:
    return np.array(number, np.int32 if isinstance(number, int) else np.float32)


class OpenCl:
    def __init__(self) -> None:
        import pyopencl

        self.cl = pyopencl
        self.context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
        self.queue = pyopencl.CommandQueue(self.context)
        self.programs: dict[str, Any] = {}

    def allocate(self, buffer: Buffer) -> Any:
        cl = self.cl
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        if not isinstance(buffer, Image):
            return cl.Buffer(self.context, flags, hostbuf=buffer.data)
        rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
        return cl.Image(self.context, flags, rgba, buffer.data.shape[1::-1], hostbuf=buffer.data)

    def measure(self, name: str, case: Case, seconds: float, runs: int = MIN_RUNS) -> tuple[float, list[Array]]:
        """The shortest run, and the outputs of the first."""
        cl = self.cl
        if case.path not in self.programs:
            path = Path(__file__).parent / "kernels" / case.path
            modules = os.environ.get("BENCH_SPIRV")
            source = (Path(modules) / f"{path.stem}.spv").read_bytes() if modules else path.read_text()
            self.programs[case.path] = cl.Program(self.context, source).build()
        launches = case.launches()
        memory = {buffer: self.allocate(buffer) for buffer in buffers_of(launches)}
        kernels = [cl.Kernel(self.programs[case.path], launch.kernel or name) for launch in launches]
        for kernel, launch in zip(kernels, launches):
            for index, argument in enumerate(launch.arguments):
                if isinstance(argument, Buffer):
                    kernel.set_arg(index, memory[argument])
                else:
                    value = cl.LocalMemory(argument.size) if isinstance(argument, Local) else scalar(argument)
                    kernel.set_arg(index, value)

        def run() -> float:
            start = time.perf_counter()
            for kernel, launch in zip(kernels, launches):
                cl.enqueue_nd_range_kernel(self.queue, kernel, launch.global_size, launch.local_size)
            self.queue.finish()
            return time.perf_counter() - start

        run()
        outputs = [buffer for buffer in memory if buffer.checked]
        for buffer in outputs:
            region = {"origin": (0, 0), "region": buffer.data.shape[1::-1]} if isinstance(buffer, Image) else {}
            cl.enqueue_copy(self.queue, buffer.data, memory[buffer], **region)
        times: list[float] = []
        while len(times) < runs or sum(times) < seconds:
            times.append(run())
        return min(times, default=0), [buffer.data for buffer in outputs]


class Native:
    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)
        self.library.measure.restype = ctypes.c_double

    def measure(self, name: str, case: Case, seconds: float) -> tuple[float, list[Array]]:
        launches = case.launches()
        arguments = [each for launch in launches for each in launch.arguments if not isinstance(each, Local)]
        arrays = [each.data if isinstance(each, Buffer) else scalar(each) for each in arguments]
        pointers = (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))
        self.library.measure(name.encode(), pointers, ctypes.c_double(0))
        outputs = [buffer.data.copy() for buffer in buffers_of(launches) if buffer.checked]
        return self.library.measure(name.encode(), pointers, ctypes.c_double(seconds)), outputs


def difference(case: Case, outputs: list[Array], references: list[Array]) -> str:
    for number, (actual, expected) in enumerate(zip(outputs, references)):
        if np.array_equal(actual, expected):
            continue
        scale = np.abs(expected).max() if expected.dtype.kind == "f" else 1
        error = np.abs(actual.astype(np.float64) - expected).ravel()
        wrong = np.flatnonzero(~(error <= case.tolerance * scale))
        if len(wrong) > case.outliers * error.size:
            first = wrong[0]
            values = f"[{first}] is {actual.flat[first]}, not {expected.flat[first]}"
            return f"output {number} differs in {len(wrong)} elements: {values}"
    return ""


def main() -> None:
    references, mode, seconds, implementation, *names = sys.argv[1:]
    runner: OpenCl | Native = OpenCl() if implementation == "opencl" else Native(implementation)
    for name in names:
        best, outputs = runner.measure(name, CASES[name], float(seconds))
        path = Path(references) / f"{name}.npz"
        if mode == "save":
            np.savez(path, *outputs)
        fault = difference(CASES[name], outputs, list(np.load(path).values()))
        print(json.dumps({"name": name, "ms": best * 1e3, "fault": fault}), flush=True)


if __name__ == "__main__":
    main()
