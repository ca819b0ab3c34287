"""Further irregular kernels, with their launches and data."""

import numpy as np
from irregular_cases import VERTICES, changed, graph, held, skewed_graph, words
from launches import MEGA, ROUNDING, Array, Case, Launch, floats, ints, out, random


def starts_of(lengths: Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)])


def far_field() -> Launch:
    bodies = random.random((4096, 2))
    nodes: list[list[float]] = []
    skips: list[int] = []

    def add(points: Array, level: int) -> None:
        own = len(nodes)
        nodes.append([*points.mean(0), len(points), np.ptp(points, axis=0).max()])
        skips.append(0)
        if len(points) > 1:
            for half in np.split(points[np.argsort(points[:, level % 2])], 2):
                add(half, level + 1)
        skips[own] = len(nodes)

    add(bodies, 0)
    return Launch((4096,), (64,), [held(nodes, np.float32), held(skips), held(bodies, np.float32), out(8192), len(nodes)])


def relax_edges() -> Launch:
    starts, targets = skewed_graph()
    distances = words(VERTICES, 0, 1000)
    weights = words(len(targets.data), 1, 50)
    return Launch((VERTICES,), (256,), [starts, targets, weights, distances, changed(held(distances.data.copy()))])


def skip_search() -> Launch:
    pattern = random.integers(97, 105, 6)
    shifts = np.full(256, 6)
    shifts[pattern[:-1]] = np.arange(5, 0, -1)
    return Launch((4096,), (64,), [ints(MEGA + 8, 97, 105), held(pattern, np.uint8), held(shifts), out(4096, np.int32), 6, 256])


def trie_lookup() -> Launch:
    children = np.where(random.random(65536) < 0.15, -1, random.integers(0, 16384, 65536))
    children[:4] = range(1, 5)
    return Launch((65536,), (128,), [held(children), ints(65536 * 32), out(65536, np.int32)])


def decode_prefixes() -> Launch:
    table = random.integers(0, 256, 2048) + 256 * random.integers(2, 12, 2048)
    return Launch((2048,), (64,), [words(2048 * 96 + 2), held(table, np.uint16), out(2048 * 256, np.uint8), 256])


def jumping_machine() -> Launch:
    program = random.integers(0, 64, (64, 4))
    program[:, 0] %= 8
    return Launch((4096,), (64,), [held(program, np.uint8), out(4096, np.int32), 100])


def embedding_bags() -> Launch:
    starts = starts_of(random.integers(1, 16, 2048))
    return Launch((2048,), (64,), [floats(4096 * 96), held(starts), words(int(starts[-1]), 0, 4096), out(2048 * 96), 96])


def sparse_vectors() -> Launch:
    starts, columns = graph(random.integers(2, 30, 8192))
    return Launch((8192,), (64,), [starts, columns, floats(len(columns.data)), floats(8192 * 16), out(8192 * 16)])


def quantised_rows() -> Launch:
    return Launch((1024,), (64,), [ints(2 * MEGA, -128, 128, np.int8), ints(2048, -128, 128, np.int8), floats(1024), out(1024), 2048])


def three_diagonals() -> Launch:
    size = 4096 * 48
    return Launch((4096,), (64,), [floats(size), floats(size, 3, 4), floats(size), floats(size), out(size), 4096, 48])


def chained_blocks() -> Launch:
    starts = starts_of(np.minimum(200 * (1 + random.pareto(1.2, 8)), 4000).astype(np.int64))
    return Launch((8,), None, [words(4 * int(starts[-1])), held(starts), out(32, np.uint32)])


def flat_convolution() -> Launch:
    count = 32 * 28 * 28
    return Launch((count,), (256,), [floats(24 * 28 * 28), floats(32 * 24 * 9, -1, 1), out(count), 24, 28, count])


ASSORTED = {
    "far_field": Case("searches.cl", far_field, 1e-4, 0.01),
    "relax_edges": Case("searches.cl", relax_edges),
    "skip_search": Case("searches.cl", skip_search),
    "trie_lookup": Case("searches.cl", trie_lookup),
    "queens": Case("searches.cl", lambda: Launch((9**4,), None, [out(9**4, np.int32)])),
    "common_divisor": Case("searches.cl", lambda: Launch((32768,), (64,), [words(32768), words(32768), out(32768, np.uint32)])),
    "hot_cells": Case("searches.cl", lambda: Launch((131072,), (256,), [floats(131072), out(131072), 131072]), ROUNDING),
    "newton_basins": Case("searches.cl", lambda: Launch((131072,), (256,), [out(131072, np.int32), 362]), outliers=0.01),
    "decode_prefixes": Case("searches.cl", decode_prefixes),
    "jumping_machine": Case("searches.cl", jumping_machine),
    "embedding_bags": Case("rows.cl", embedding_bags, ROUNDING),
    "sparse_vectors": Case("rows.cl", sparse_vectors, ROUNDING),
    "quantised_rows": Case("rows.cl", quantised_rows, ROUNDING),
    "eliminate": Case("rows.cl", lambda: Launch((768,), (64,), [floats(490000), out(490000), 700, 30]), ROUNDING),
    "normalise_rows": Case("rows.cl", lambda: Launch((512,), (64,), [floats(512 * 768), floats(768), out(512 * 768), 768]), ROUNDING),
    "count_in_chunks": Case("rows.cl", lambda: Launch((4,), (1,), [words(MEGA), out(4, np.int32), MEGA // 4, 1 << 29])),
    "strided_update": Case(
        "rows.cl", lambda: Launch((8192,), (256,), [floats(2 * MEGA), floats(2 * MEGA), out(2 * MEGA), 2 * MEGA, 0.5]), ROUNDING
    ),
    "strided_extremes": Case("rows.cl", lambda: Launch((8192,), (256,), [floats(4 * MEGA, -1, 1), out(32), 4 * MEGA])),
    "three_diagonals": Case("rows.cl", three_diagonals, ROUNDING),
    "chained_blocks": Case("rows.cl", chained_blocks),
    "wide_series": Case("rows.cl", lambda: Launch((4096,), (64,), [floats(65536, -0.9, 0.9), out(4096), 100]), 1e-4),
    "long_products": Case("rows.cl", lambda: Launch((8192,), (64,), [words(131072), words(131072), out(262144, np.uint32)])),
    "substitute_bytes": Case("rows.cl", lambda: Launch((16384,), (64,), [ints(262144), ints(256), ints(160), out(262144, np.uint8)])),
    "flat_convolution": Case("rows.cl", flat_convolution, ROUNDING),
}
