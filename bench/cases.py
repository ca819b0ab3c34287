"""The image and dense kernels of the benchmark, with their launches and data."""

import numpy as np
from assorted_cases import ASSORTED
from irregular_cases import IRREGULAR
from launches import MEGA, ROUNDING, Argument, Buffer, Case, Image, Launch, Local, Size, floats, ints, out, random

W, H = 1920, 1080
PIXELS = W * H


def image_pair(source: Size, target: Size) -> list[Argument]:
    return [Image(ints((source[1], source[0], 4)).data), Image(np.zeros((target[1], target[0], 4), np.uint8), True)]


def byte_filter(local_size: Size | None, channels: int = 1) -> Launch:
    rows = -(-H // local_size[1]) * local_size[1] if local_size else H
    return Launch((W, rows), local_size, [ints(channels * PIXELS), out(channels * PIXELS, np.uint8), W, H])


def gemm(local_size: Size | None) -> Launch:
    n = 512
    return Launch((n, n), local_size, [floats(n * n), floats(n * n), out(n * n), n])


def sparse_rows() -> Launch:
    rows = 65536
    starts = np.concatenate([[0], np.cumsum(random.integers(4, 28, rows))]).astype(np.int32)
    count = int(starts[-1])
    near = np.repeat(np.arange(rows), np.diff(starts)) + random.integers(-2000, 2000, count)
    columns = Buffer((near % rows).astype(np.int32))
    return Launch((rows,), (64,), [Buffer(starts), columns, floats(count), floats(rows), out(rows), rows])


def binary_search() -> Launch:
    table, keys = (ints(count, 0, 1 << 30, np.int32) for count in (50000, MEGA // 4))
    table.data.sort()
    return Launch((MEGA // 4,), None, [table, keys, out(MEGA // 4, np.int32), 50000])


def denoiser() -> list[Launch]:
    samples = PIXELS * 3 // 2
    shading = (np.arange(samples) % W // 12).astype(np.uint8)
    frame = Buffer(shading + ints(samples, 0, 24).data)
    difference = np.tile(np.arange(-4096, 4096) * 16.0, 2)
    spatial, temporal = (Buffer((difference * np.exp(-abs(difference) / s)).astype(np.int16)) for s in (2000, 3000))
    filtered, history = Buffer(np.zeros(samples, np.uint16)), out(samples, np.uint16)
    return [
        Launch((H, 3), None, [frame, filtered, spatial, W, H], "denoise_rows"),
        Launch((W, 3), None, [filtered, history, out(samples, np.uint8), spatial, temporal, W, H], "denoise_columns"),
    ]


KERNELS = {
    "box_bytes": Case("stencils.cl", lambda: byte_filter(None)),
    "box_rgb": Case("stencils.cl", lambda: byte_filter(None, 3), 1),
    "sobel": Case("stencils.cl", lambda: byte_filter((16, 16))),
    "median": Case("stencils.cl", lambda: byte_filter((8, 8))),
    "convolve_floats": Case(
        "stencils.cl", lambda: Launch((W, H), (32, 4), [floats(PIXELS), out(PIXELS), floats(25), W, H]), ROUNDING
    ),
    "blur_radius": Case(
        "stencils.cl", lambda: Launch((1280, 720), None, [ints(3686400), out(3686400, np.uint8), 1280, 720, 3])
    ),
    "bilateral": Case(
        "stencils.cl",
        lambda: Launch((640, 480), (16, 16), [floats(307200), out(307200), 640, 480, 3, 0.1, 8.0]),
        ROUNDING,
    ),
    "heat_3d": Case(
        "stencils.cl",
        lambda: Launch((128, 128, 128), (4, 4, 4), [floats(2 * MEGA), out(2 * MEGA), 128, 128, 128, 0.1]),
        ROUNDING,
    ),
    "rgba_to_grey": Case("pixels.cl", lambda: Launch((PIXELS,), None, [ints(4 * PIXELS), out(PIXELS, np.uint8)]), 1),
    "nv12_to_rgba": Case(
        "pixels.cl", lambda: Launch((W, H), None, [ints(PIXELS), ints(PIXELS // 2), out(4 * PIXELS, np.uint8), W])
    ),
    "lookup_table": Case(
        "pixels.cl", lambda: Launch((PIXELS,), (256,), [ints(PIXELS), out(PIXELS, np.uint8), ints(256), PIXELS])
    ),
    "transpose_bytes": Case("pixels.cl", lambda: byte_filter(None)),
    "transpose_tiled": Case("pixels.cl", lambda: Launch((W, 1088), (16, 16), [floats(PIXELS), out(PIXELS), W, H])),
    "block_match": Case(
        "pixels.cl", lambda: Launch((160, 90), None, [ints(921600), ints(921600), out(28800, np.int32), 1280, 720])
    ),
    "scale_bilinear": Case(
        "pixels.cl", lambda: Launch((W, H), None, [ints(921600), out(PIXELS, np.uint8), 1280, 720, 0.666]), 1
    ),
    "image_sharpen": Case("images.cl", lambda: Launch((W, H), None, [*image_pair((W, H), (W, H)), 0.4]), 1),
    "image_resize": Case("images.cl", lambda: Launch((W, H), None, image_pair((1280, 720), (W, H))), 1),
    "saxpy": Case(
        "algebra.cl",
        lambda: Launch((4 * MEGA,), (256,), [floats(4 * MEGA), Buffer(floats(4 * MEGA).data, True), 0.5, 4 * MEGA]),
        ROUNDING,
    ),
    "gemm_naive": Case("algebra.cl", lambda: gemm(None), ROUNDING),
    "gemm_tiled": Case("algebra.cl", lambda: gemm((16, 16)), ROUNDING),
    "matrix_vector": Case(
        "algebra.cl", lambda: Launch((2000,), None, [floats(2000 * 1500), floats(1500), out(2000), 1500]), ROUNDING
    ),
    "sparse_rows": Case("algebra.cl", sparse_rows, ROUNDING),
    "row_walk": Case("algebra.cl", lambda: Launch((H,), None, [ints(PIXELS), out(PIXELS, np.uint32), W])),
    "column_walk": Case("algebra.cl", lambda: Launch((W,), (64,), [floats(PIXELS), out(PIXELS), W, H, 0.2]), ROUNDING),
    "reduce_tree": Case(
        "groups.cl", lambda: Launch((2 * MEGA,), (256,), [floats(2 * MEGA), out(8192), Local(1024), 2 * MEGA]), ROUNDING
    ),
    "dot_strided": Case(
        "groups.cl", lambda: Launch((8192,), (128,), [floats(2 * MEGA), floats(2 * MEGA), out(64), 2 * MEGA]), ROUNDING
    ),
    "scan": Case(
        "groups.cl", lambda: Launch((MEGA,), (256,), [ints(MEGA, 0, 100, np.int32), out(MEGA, np.int32), Local(1024)])
    ),
    "histogram": Case("groups.cl", lambda: Launch((4096,), (128,), [ints(PIXELS), out(256, np.uint32), PIXELS])),
    "histogram_global": Case("groups.cl", lambda: Launch((PIXELS,), None, [ints(PIXELS), out(256, np.uint32), PIXELS])),
    "mandelbrot": Case(
        "compute.cl", lambda: Launch((960, 640), None, [out(614400, np.int32), 960, 640, 200]), outliers=0.01
    ),
    "option_price": Case(
        "compute.cl",
        lambda: Launch(
            (MEGA,),
            None,
            [floats(MEGA, 5, 50), floats(MEGA, 5, 50), floats(MEGA, 0.2, 5), out(MEGA), out(MEGA), 0.02, 0.3],
        ),
        ROUNDING,
    ),
    "waves": Case("compute.cl", lambda: Launch((1024, 768), (8, 8), [out(786432), 1024, 1.5]), ROUNDING),
    "nbody": Case("compute.cl", lambda: Launch((4096,), (64,), [floats(16384), out(16384), 4096, 0.01]), 1e-4),
    "nearest_centre": Case(
        "compute.cl",
        lambda: Launch((65536,), None, [floats(65536 * 8), floats(32 * 8), out(65536, np.int32), 32, 8]),
        outliers=0.001,
    ),
    "hash_rounds": Case("compute.cl", lambda: Launch((MEGA,), None, [ints(16 * MEGA), out(MEGA, np.uint32)])),
    "binary_search": Case("compute.cl", binary_search),
}

CASES = {
    **KERNELS,
    **IRREGULAR,
    **ASSORTED,
    "denoiser": Case("../../testdata/opencl/denoise.cl", denoiser),
    "sobel_tenfold": Case(
        "stencils.cl",
        lambda: Launch((W, 10 * H), (16, 16), [ints(10 * PIXELS), out(10 * PIXELS, np.uint8), W, 10 * H], "sobel"),
    ),
}
