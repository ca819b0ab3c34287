"""Projects a noisy slice of 512 x 512, rebuilds and denoises it, three times. Usage: silx_tomography.py opencl RESULT"""

import sys

import numpy as np
import pyopencl
from silx.opencl.backprojection import Backprojection
from silx.opencl.medfilt import MedianFilter2D
from silx.opencl.projection import Projection

SIDE = 512

x, y = np.meshgrid(*[np.linspace(-1, 1, SIDE)] * 2)
noise = np.random.default_rng(1).normal(1, 0.05, x.shape)
sample = (noise * np.maximum(0, 0.7 - x * x - y * y) * (2 + np.sin(20 * x * y))).astype(np.float32)

context = pyopencl.create_some_context(interactive=False)
project = Projection(sample.shape, 360, ctx=context)
rebuild = Backprojection((360, SIDE), ctx=context)
denoise = MedianFilter2D(sample.shape, (5, 5), ctx=context)
for _ in range(3):
    result = denoise.medfilt2d(np.ascontiguousarray(rebuild(project(sample))))
result.tofile(sys.argv[2])
