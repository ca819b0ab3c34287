"""Common OpenCV operations on 1080p pictures. Usage: opencv_host.py opencl|plain"""

import sys

import cv2
import numpy as np

use_opencl = sys.argv[1] == "opencl"
cv2.ocl.setUseOpenCL(use_opencl)
pixels = cv2.resize(np.random.default_rng(1).integers(0, 256, (135, 240, 3), np.uint8), (1920, 1080))
picture = cv2.UMat(pixels) if use_opencl else pixels
for _ in range(5):
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    smooth = cv2.GaussianBlur(grey, (7, 7), 1.5)
    edges = cv2.Sobel(cv2.medianBlur(smooth, 3), cv2.CV_8U, 1, 0)
    small = cv2.resize(cv2.erode(edges, np.ones((3, 3), np.uint8)), (1280, 720))
    cv2.sumElems(cv2.warpAffine(small, cv2.getRotationMatrix2D((640, 360), 10, 1), (1280, 720)))
