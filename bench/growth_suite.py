"""How the time to compile grows with the source."""

from collections.abc import Callable

from program_suites import run_once
from report import Table, figure, ratio
from session import Session

SIZES = (1000, 10000)


def kernel(body: str, before: str = "") -> str:
    return (
        f"{before}kernel void k(global uint* out, global const uint* in, int n) {{\n"
        "local uint shared[64]; int id = get_global_id(0), lid = get_local_id(0); uint a = in[id], b = id;\n"
        f"{body}out[id] = a + b;\n}}\n"
    )


def lines(count: int, line: Callable[[int], str]) -> str:
    return "".join(line(index + 1) + "\n" for index in range(count))


def repeated(line: Callable[[int], str]) -> Callable[[int], str]:
    return lambda count: kernel(lines(count, line))


def functions(count: int) -> str:
    helpers = lines(count, lambda i: f"uint step{i}(uint x, uint y) {{ return (x ^ y >> 3) * {2 * i + 1}; }}")
    return kernel(lines(count, lambda i: f"a = step{i}(a, b); b += a;"), helpers)


def table(count: int) -> str:
    rows = lines(count, lambda i: ", ".join(str(i * 7919 + column) for column in range(10)) + ",")
    return kernel(f"a = numbers[a % {count * 10}];\n", f"constant uint numbers[] = {{\n{rows}}};\n")


EXCHANGE = "shared[lid] = a; barrier(CLK_LOCAL_MEM_FENCE); a += shared[63 - lid]; barrier(CLK_LOCAL_MEM_FENCE);"

# Each gives a program of about that many lines.
SOURCES: dict[str, Callable[[int], str]] = {
    "arithmetic": repeated(lambda i: f"a = (a ^ b >> 3) * {2 * i + 1}; b += a;"),
    "loads and stores": repeated(lambda i: f"a += in[id + n * {i}]; out[id + n * {i}] = a;"),
    "branches": repeated(lambda i: f"if (a & {1 << i % 9}) a = a * 3 + {i}; else b ^= a;"),
    "guarded stores": repeated(lambda i: f"if (id + {i} < n) out[id + n * {i}] = a + {i};"),
    "loops": repeated(lambda i: f"for (int i = 0; i < n; ++i) a += in[i] ^ {i};" if i % 4 == 0 else f"a = a * 5 + {i};"),
    "barriers": repeated(lambda i: EXCHANGE if i % 20 == 0 else f"a = a * 5 + (b ^ {i});"),
    "functions": functions,
    "constant table": table,
}


def growth(session: Session) -> str:
    compiler = str(session.build / "lib/cl2cm/cl2cm-compiler")
    source = session.scratch / "growth.cl"
    targets = {
        "CPU": [compiler, "inspect", str(source), "--local-size", "64", "--show", "times"],
        "CM": [compiler, "translate", str(source), "--local-size", "64", "-o", "growth.cpp"],
    }
    headings = [heading for target in targets for heading in (*(f"{target}, {size:,}" for size in SIZES), "Growth")]
    result = Table(["Lines of (s)", *headings])
    for name in filter(session.wants, SOURCES):
        row = [name]
        for command in targets.values():
            times = []
            for size in SIZES:
                source.write_text(SOURCES[name](size))
                times.append(run_once(session, session.ours, command))
            row += [*map(figure, times), ratio(times[1], times[0])]
        result.rows.append(row)
    return result.markdown()
