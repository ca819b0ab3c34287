"""The irregular kernels of the benchmark, with their launches and data."""

from typing import Any

import numpy as np
from launches import MEGA, ROUNDING, Array, Buffer, Case, Launch, Local, floats, ints, out, random

VERTICES = 65536


def words(count: int, low: int = 0, high: int = 1 << 30) -> Buffer:
    return ints(count, low, high, np.int32)


def held(data: Any, dtype: Any = np.int32) -> Buffer:
    return Buffer(np.ascontiguousarray(data, dtype))


def changed(buffer: Buffer) -> Buffer:
    return Buffer(buffer.data, checked=True)


def graph(degrees: Array) -> tuple[Buffer, Buffer]:
    """Where each vertex's list starts, and the sorted lists of vertices near it."""
    owners = np.repeat(np.arange(len(degrees)), degrees)
    targets = (owners + random.integers(-1500, 1500, len(owners))) % len(degrees)
    return held(np.concatenate([[0], np.cumsum(degrees)])), held(targets[np.lexsort((targets, owners))])


def skewed_graph() -> tuple[Buffer, Buffer]:
    return graph(np.minimum(4 * (1 + random.pareto(1.5, VERTICES)), 400).astype(np.int64))


def frontier_step() -> Launch:
    return Launch((VERTICES,), (256,), [*skewed_graph(), words(VERTICES, -2, 2), out(VERTICES, np.int32), 1, VERTICES])


def page_rank() -> Launch:
    return Launch((VERTICES,), (64,), [*skewed_graph(), floats(VERTICES), words(VERTICES, 1, 30), out(VERTICES), VERTICES])


def common_neighbours() -> Launch:
    first = np.arange(VERTICES)
    pairs = np.stack([first, (first + random.integers(1, 200, VERTICES)) % VERTICES], 1)
    return Launch((VERTICES,), None, [*graph(random.integers(4, 28, VERTICES)), held(pairs), out(VERTICES, np.int32)])


def box_tree() -> Launch:
    depth = 12
    points = random.random((1 << depth, 2))
    for level in range(depth):
        groups = points.reshape(1 << level, -1, 2)
        points = np.take_along_axis(groups, np.argsort(groups[:, :, level % 2])[:, :, None], 1)
    levels = [points.reshape(1 << level, -1, 2) for level in range(depth + 1)]
    boxes = np.concatenate([np.concatenate([groups.min(1), groups.max(1)], 1) for groups in levels])
    return Launch((16384,), (64,), [held(boxes, np.float32), floats(32768), out(16384, np.int32), (1 << depth) - 1, 0.02])


def forest() -> Launch:
    trees, nodes, samples, width = 16, 1023, 16384, 16
    features = random.integers(0, width, (trees, nodes))
    features[:, 511:] = -1
    features[:, 15:][random.random((trees, nodes - 15)) < 0.15] = -1
    arguments = [held(features), floats(trees * nodes, 0.2, 0.8), floats(samples * width), out(samples)]
    return Launch((samples,), None, [*arguments, trees, nodes, width])


def hash_probe() -> Launch:
    size = 1 << 16
    slots = [0] * size
    stored = random.integers(1, 1 << 31, size * 6 // 10)
    for key in stored.tolist():
        slot = key * 2654435761 % (1 << 32) >> 12
        while slots[slot % size] != 0:
            slot += 1
        slots[slot % size] = key
    keys = random.choice(stored, MEGA // 4) + random.integers(0, 2, MEGA // 4)
    return Launch((MEGA // 4,), None, [held(slots, np.uint32), held(keys, np.uint32), out(MEGA // 4, np.int32), size - 1])


def find_roots() -> Launch:
    nodes = np.arange(MEGA // 4)
    parents = np.where(random.random(len(nodes)) < 0.12, nodes, np.maximum(0, nodes - random.integers(1, 500, len(nodes))))
    return Launch((len(nodes),), (128,), [held(parents), out(len(nodes), np.int32)])


def padded_rows() -> Launch:
    rows, longest = 32768, 24
    columns = (np.arange(rows) + random.integers(-2000, 2000, (longest, rows))) % rows
    arguments = [held(columns), floats(rows * longest), words(rows, 8, longest + 1), floats(rows), out(rows)]
    return Launch((rows,), (128,), [*arguments, rows])


def shared_rows() -> Launch:
    rows = 8192
    starts, columns = graph(random.integers(20, 140, rows))
    return Launch((32 * rows,), (128,), [starts, columns, floats(len(columns.data)), floats(rows), out(rows)])


def find_words() -> Launch:
    starts = np.concatenate([[0], np.cumsum(random.integers(3, 9, 12))])
    size = MEGA // 4
    arguments = [ints(size + 8, 97, 105), ints(int(starts[-1]), 97, 105), held(starts), out(size, np.int32)]
    return Launch((size,), (256,), [*arguments, 12])


def run_lengths() -> Launch:
    size = MEGA // 2
    data = np.cumsum(random.random(size) < 0.3) % 256
    return Launch((size // 64,), None, [held(data, np.uint8), out(2 * size, np.uint8), out(size // 64, np.int32), 64])


def stack_machine() -> Launch:
    """Thirteen operands and twelve binary operations each, among unary ones."""
    count, length = 256, 32
    formulas = []
    for _ in range(count):
        kinds = ["push"] + [kind for group in (3, 1, 2, 4, 2) for kind in ["push"] * group + ["join"] * group]
        while len(kinds) < length:
            kinds.insert(random.integers(1, len(kinds)), "change")
        ranges = {"push": (0, 2), "join": (2, 7), "change": (7, 10)}
        formulas += [random.integers(*ranges[kind]) + 16 * random.integers(0, 100) for kind in kinds]
    return Launch((count * 256,), (64,), [held(formulas), floats(256), out(count * 256), length])


def compare_passes() -> list[Launch]:
    keys = changed(words(MEGA // 4))
    return [Launch((MEGA // 4,), (256,), [keys, 1 << bit, 1024]) for bit in reversed(range(10))]


def butterfly_passes() -> list[Launch]:
    data = changed(floats(MEGA // 4))
    return [Launch((MEGA // 8,), (256,), [data, 1 << bit]) for bit in range(18)]


def fourier_groups() -> Launch:
    angles = -2 * np.pi * np.arange(256) / 512
    turns = held(np.stack([np.cos(angles), np.sin(angles)], 1), np.float32)
    return Launch((MEGA // 8,), (256,), [floats(MEGA // 2), turns, out(MEGA // 2)])


def pair_forces() -> Launch:
    count, length = 16384, 48
    neighbours = (np.arange(count) + random.integers(-300, 300, (length, count))) % count
    return Launch((count,), (128,), [floats(4 * count), held(neighbours), out(4 * count), count, length, 0.6])


IRREGULAR = {
    "frontier_step": Case("graphs.cl", frontier_step),
    "page_rank": Case("graphs.cl", page_rank, ROUNDING),
    "common_neighbours": Case("graphs.cl", common_neighbours),
    "box_tree": Case("graphs.cl", box_tree),
    "forest": Case("graphs.cl", forest, ROUNDING),
    "hash_probe": Case("graphs.cl", hash_probe),
    "find_roots": Case("graphs.cl", find_roots),
    "padded_rows": Case("graphs.cl", padded_rows, ROUNDING),
    "shared_rows": Case("graphs.cl", shared_rows, ROUNDING),
    "find_words": Case("text.cl", find_words),
    "edit_distance": Case(
        "text.cl",
        lambda: Launch(
            (8192,), (64,), [ints(8192 * 32, 97, 105), words(8192, 8, 33), ints(32, 97, 105), out(8192, np.int32), 24]
        ),
    ),
    "automaton": Case(
        "text.cl", lambda: Launch((4096,), None, [ints(MEGA), ints(64 * 32, 0, 64, np.uint16), out(4096, np.int32), 256])
    ),
    "checksum": Case("text.cl", lambda: Launch((2048,), (64,), [ints(2048 * 500), words(256), out(2048, np.uint32), 500])),
    "run_lengths": Case("text.cl", run_lengths),
    "register_machine": Case("text.cl", lambda: Launch((4096,), (64,), [out(4096, np.uint32), 100])),
    "stack_machine": Case("text.cl", stack_machine, ROUNDING),
    "product_in_place": Case(
        "nests.cl",
        lambda: Launch((256, 256), (32, 8), [floats(65536), floats(65536), changed(floats(65536)), 256, 0.1]),
        ROUNDING,
    ),
    "rank_update": Case("nests.cl", lambda: Launch((256, 256), (32, 8), [floats(62500), out(62500), 250]), ROUNDING),
    "covariance": Case("nests.cl", lambda: Launch((256,), (32,), [floats(62500), out(62500), 250, 250]), ROUNDING),
    "two_products": Case(
        "nests.cl",
        lambda: Launch((1024,), (256,), [floats(MEGA), floats(MEGA), floats(1000), out(1000), out(1000), 1000]),
        ROUNDING,
    ),
    "column_sums": Case("nests.cl", lambda: Launch((1024,), (256,), [floats(MEGA), floats(1024), out(1024), 1024]), ROUNDING),
    "substitute": Case(
        "nests.cl", lambda: Launch((200,), None, [floats(40000, 0, 0.01), floats(40000), out(40000), 200, 200]), ROUNDING
    ),
    "softmax_rows": Case("nests.cl", lambda: Launch((1000,), None, [floats(500000, -5, 5), out(500000), 500]), ROUNDING),
    "compare_pass": Case("networks.cl", compare_passes),
    "sort_groups": Case(
        "networks.cl", lambda: Launch((MEGA // 8,), (256,), [words(MEGA // 8), out(MEGA // 8, np.int32), Local(1024)])
    ),
    "sort_pairs": Case("networks.cl", lambda: Launch((MEGA // 16,), (256,), [words(MEGA // 8), out(MEGA // 8, np.int32)])),
    "fourier_groups": Case("networks.cl", fourier_groups, ROUNDING),
    "butterfly_pass": Case("networks.cl", butterfly_passes, ROUNDING),
    "flat_stencil": Case(
        "networks.cl", lambda: Launch((600064,), (256,), [floats(600064), out(600000), 100, 100, 60]), ROUNDING
    ),
    "max_pool": Case(
        "networks.cl", lambda: Launch((65536,), (256,), [floats(96 * 3025), out(96 * 729), 55, 55, 3, 2, 96 * 729])
    ),
    "unfold": Case("networks.cl", lambda: Launch((100352,), (256,), [floats(100352), out(903168), 56, 56, 3, 100352])),
    "swap_axes": Case("networks.cl", lambda: Launch((602112,), None, [floats(602112), out(602112), 24, 3136])),
    "table_rounds": Case(
        "ciphers.cl", lambda: Launch((32768,), (64,), [words(131072), words(1024), words(40), out(131072, np.uint32)])
    ),
    "keyed_hash": Case("ciphers.cl", lambda: Launch((32768,), (64,), [words(16), out(32768, np.uint32)])),
    "wide_hash": Case("ciphers.cl", lambda: Launch((8192,), (64,), [out(65536, np.uint32), 20])),
    "wide_products": Case("ciphers.cl", lambda: Launch((8192,), (128,), [out(8192, np.int32), 3])),
    "modular_power": Case(
        "ciphers.cl", lambda: Launch((16384,), None, [words(16384), words(16384), out(16384, np.uint32), 2147483629])
    ),
    "long_mixer": Case("ciphers.cl", lambda: Launch((32768,), None, [out(32768, np.uint64)])),
    "pair_forces": Case("simulations.cl", pair_forces, ROUNDING),
    "hailstones": Case("simulations.cl", lambda: Launch((32768,), None, [out(32768, np.int32)])),
    "photons": Case("simulations.cl", lambda: Launch((4096,), (64,), [out(4096, np.int32), 16, 3.0]), outliers=0.01),
    "mirror_balls": Case(
        "simulations.cl", lambda: Launch((320, 320), (8, 8), [floats(96, -1, 1), out(102400), 24]), ROUNDING, 0.01
    ),
    "nearest_eight": Case("simulations.cl", lambda: Launch((2048,), (64,), [floats(2000), floats(4096), out(2048), 1000]), ROUNDING),
    "insertion_median": Case("simulations.cl", lambda: Launch((8192,), None, [words(8192 * 25), out(8192, np.int32), 25])),
}
