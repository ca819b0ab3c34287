"""Twenty 2-D Fourier transforms of 1024 x 1024 complex numbers. Usage: clfft_planes.py opencl|plain RESULT"""

import sys

import numpy as np

REPEATS = 20
plane = np.random.default_rng(1).standard_normal((1024, 2048), np.float32).view(np.complex64)

if sys.argv[1] == "opencl":
    import gpyfft.fft
    import pyopencl.array

    context = pyopencl.create_some_context(interactive=False)
    queue = pyopencl.CommandQueue(context)
    source = pyopencl.array.to_device(queue, plane)
    target = pyopencl.array.empty_like(source)
    transform = gpyfft.fft.FFT(context, queue, source, target, axes=(1, 0))
    for _ in range(REPEATS):
        transform.enqueue()
    result = target.get()
else:
    import scipy.fft

    for _ in range(REPEATS):
        result = scipy.fft.fft2(plane, workers=-1)
result.tofile(sys.argv[2])
