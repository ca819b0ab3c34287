"""Five products of 1024 x 1024 matrices of floats. Usage: clblast_products.py opencl RESULT"""

import ctypes
import sys
from ctypes import c_float, c_size_t, c_void_p

import numpy as np
import pyopencl.array

SIDE = 1024
ROW_MAJOR = 101
NOT_TRANSPOSED = 111

context = pyopencl.create_some_context(interactive=False)
queue = pyopencl.CommandQueue(context)
matrices = [pyopencl.array.to_device(queue, each) for each in np.random.default_rng(1).random((3, SIDE, SIDE), np.float32)]
side = c_size_t(SIDE)
a, b, c = ((c_void_p(each.data.int_ptr), c_size_t(0), side) for each in matrices)
sgemm = ctypes.CDLL("libclblast.so.1").CLBlastSgemm
for _ in range(5):
    layout = (ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, side, side, side)
    if status := sgemm(*layout, c_float(1), *a, *b, c_float(0.5), *c, ctypes.byref(c_void_p(queue.int_ptr)), None):
        raise SystemExit(f"CLBlastSgemm returned {status}")
matrices[2].get().tofile(sys.argv[2])
