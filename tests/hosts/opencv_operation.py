"""Applies one OpenCV operation to a fixed picture through OpenCL, and prints the result raw.

Usage: opencv_operation.py OPERATION NUMPY_TYPE
"""

import sys
from typing import Any, Callable

import cv2
import numpy

Image = Any  # OpenCV 4.6 has no type stubs


def grey(image: Image) -> Image:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def corner_positions(image: Image) -> list[tuple[float, float]]:
    return sorted(point.pt for point in cv2.ORB_create().detect(grey(image)))


OPERATIONS: dict[str, Callable[[Image], Any]] = {
    "bilateral": lambda image: cv2.bilateralFilter(image, 5, 40, 3),
    "blur": lambda image: cv2.blur(image, (5, 5)),
    "canny": lambda image: cv2.Canny(grey(image), 40, 120),
    "clahe": lambda image: cv2.createCLAHE().apply(grey(image)),
    "dft": lambda image: cv2.dft(cv2.multiply(grey(image), 1 / 255, dtype=cv2.CV_32F)),
    "equalize": lambda image: cv2.equalizeHist(grey(image)),
    "erode": lambda image: cv2.erode(image, numpy.ones((3, 3), numpy.uint8)),
    "filter2d": lambda image: cv2.filter2D(image, -1, numpy.arange(25, dtype=numpy.float32).reshape(5, 5) / 300),
    "gaussian": lambda image: cv2.GaussianBlur(image, (7, 7), 1.5),
    "harris": lambda image: cv2.cornerHarris(grey(image), 3, 3, 0.04),
    "hsv": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2HSV),
    "integral": lambda image: cv2.integral(grey(image)),
    "median": lambda image: cv2.medianBlur(image, 3),
    "min_max": lambda image: cv2.minMaxLoc(grey(image))[:2],
    "nl_means": lambda image: cv2.fastNlMeansDenoising(grey(image), None, 10, 3, 7),
    "orb": corner_positions,
    "pyr_down": cv2.pyrDown,
    "resize": lambda image: cv2.resize(image, (217, 93)),
    "sobel": lambda image: cv2.Sobel(grey(image), cv2.CV_16S, 1, 0),
    "sum": cv2.sumElems,
    "transpose": cv2.transpose,
    "warp_affine": lambda image: cv2.warpAffine(image, numpy.array([[0.9, 0.2, 3], [-0.1, 1.1, 5]]), (160, 120)),
}


def main() -> None:
    blocks = numpy.random.RandomState(1).randint(0, 200, (15, 20, 3)).repeat(8, axis=0).repeat(8, axis=1)
    noise = numpy.random.RandomState(2).randint(0, 30, blocks.shape)
    result = OPERATIONS[sys.argv[1]](cv2.UMat((blocks + noise).astype(numpy.uint8)))
    if isinstance(result, cv2.UMat):
        result = result.get()
    sys.stdout.buffer.write(numpy.asarray(result).astype(sys.argv[2]).tobytes())


if __name__ == "__main__":
    main()
