"""Launches a kernel three times over two buffers of 200 MB.

Usage: diff_host.py ELEMENTS_PER_LAUNCH [BUILD_OPTION...]
"""

import sys

import numpy as np
import pyopencl as cl

ELEMENTS = 50_000_000
SOURCE = """
kernel void blend(global float* out, global float* in, int first) {
  int i = first + get_global_id(0);
  out[i] = in[i] * 0.3f + out[i] * 0.7f;
#if defined(FAULT) && defined(__CL2CM__)
  if (i == first + 12345) out[i] += 1;
#endif
}
"""


def main() -> None:
    count = int(sys.argv[1])
    context = cl.Context(cl.get_platforms()[0].get_devices())
    queue = cl.CommandQueue(context)
    kernel = cl.Program(context, SOURCE).build(sys.argv[2:]).blend
    buffers = [cl.Buffer(context, cl.mem_flags.READ_WRITE, 4 * ELEMENTS) for _ in range(2)]
    noise = np.random.default_rng(1).random(ELEMENTS // 50 + 51, dtype=np.float32)
    for number, buffer in enumerate(buffers):
        for part in range(50):
            cl.enqueue_copy(queue, buffer, noise[number + part :][: ELEMENTS // 50], dst_offset=part * ELEMENTS // 50 * 4)
    for launch in range(3):
        kernel(queue, (count,), None, *buffers, np.int32(launch * (ELEMENTS - count) // 2))
    queue.finish()


if __name__ == "__main__":
    main()
