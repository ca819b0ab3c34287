#!/usr/bin/python3
"""A host that launches the benchmark's cases once each.

Usage: cl2cm run --backend sim [--gpu TARGET] --cost FILE.json -- bench/launch_once.py [CASE...]
"""

import sys

from cases import CASES, KERNELS
from kernel_worker import OpenCl

if __name__ == "__main__":
    device = OpenCl()
    for name in sys.argv[1:] or KERNELS:
        device.measure(name, CASES[name], seconds=0, runs=0)
