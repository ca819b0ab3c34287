#!/usr/bin/env python3
"""Writes opencl/math/{float,double}_coefficients.h: minimax polynomials and split constants. Needs mpmath."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from mpmath import mp

Real = Any
Function = Callable[[Real], Real]

mp.dps = 70
GRID_POINTS = 400


@dataclass(frozen=True)
class Precision:
    name: str
    bits: int
    word: str
    word_bits: int
    max_exponent: int
    suffix: str

    def rounded(self, value: Real, bits: int = 0) -> Real:
        with mp.workprec(bits or self.bits):
            return +value

    def literal(self, value: Real) -> str:
        mantissa, exponent = float(self.rounded(value)).hex().split("p")
        return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}{self.suffix}"


@dataclass(frozen=True)
class Fit:
    """`whole(x)` is approximated as `lead(x) + factor(x) * P(x)`, with a relative error below `ulps` half-places."""

    name: str
    comment: str
    low: Real
    high: Real
    whole: Function
    lead: Function
    factor: Function
    ulps: float
    weight: Function | None = None  # turns an error of P into a relative one, where `whole` is only a step


def remez(points: list[Real], values: list[Real], weights: list[Real], count: int) -> tuple[list[Real], Real]:
    """The `count` coefficients, lowest first, that minimise the largest weighted error, and that error."""
    chosen = [round((i + 0.3) * (len(points) - 1) / (count + 0.7)) for i in range(count + 1)]
    for _ in range(30):
        rows = [[points[k] ** j for j in range(count)] + [(-1) ** i / weights[k]] for i, k in enumerate(chosen)]
        *coefficients, level = mp.lu_solve(mp.matrix(rows), mp.matrix([values[k] for k in chosen]))
        errors = [(mp.polyval(coefficients[::-1], x) - y) * w for x, y, w in zip(points, values, weights)]
        sizes = [abs(error) for error in errors]
        if max(sizes) < abs(level) * 1.01:
            break
        runs = groupby(range(len(points)), key=[error > 0 for error in errors].__getitem__)
        chosen = [max(run, key=sizes.__getitem__) for _, run in runs]
        while len(chosen) > count + 1:
            chosen.pop(0 if sizes[chosen[0]] < sizes[chosen[-1]] else -1)
    return coefficients, max(sizes)


def polynomial(fit: Fit, precision: Precision) -> str:
    middle, radius = (fit.high + fit.low) / 2, (fit.high - fit.low) / 2
    points = [middle - radius * mp.cospi(mp.mpf(2 * i + 1) / (2 * GRID_POINTS)) for i in range(GRID_POINTS)]
    wholes = [fit.whole(x) for x in points]
    values = [(y - fit.lead(x)) / fit.factor(x) for x, y in zip(points, wholes)]
    weights = [fit.weight(x) if fit.weight else abs(fit.factor(x) / y) for x, y in zip(points, wholes)]
    for count in range(2, 40):
        coefficients, error = remez(points, values, weights, count)
        if error * 2**precision.bits < fit.ulps:
            break
    real = precision.name
    lines = [f"// {fit.comment}; relative error {float(error):.1e}", f"HELPER {real} {fit.name}({real} x) {{"]
    lines.append(f"  {real} p = {precision.literal(coefficients[-1])};")
    lines += [f"  p = mad(p, x, {precision.literal(c)});" for c in coefficients[-2::-1]]
    return "\n".join([*lines, "  return p;", "}", ""])


def odd(name: str, function: Function, text: str, limit: Real, ulps: float, slope: Real = 1) -> Fit:
    first = "a" if slope == 1 else "c a"
    return Fit(name, f"{text} = {first} + a^3 P(a^2)", mp.zero, mp.mpf(limit) ** 2,
               lambda z: function(mp.sqrt(z)) / mp.sqrt(z), lambda z: slope, lambda z: z, ulps)


def near_one(name: str, function: Function, text: str, limit: Real, ulps: float) -> Fit:
    return Fit(name, f"{text} = 1 + x P(x)", -mp.mpf(limit), mp.mpf(limit), function, lambda x: 1, lambda x: x, ulps)


def plain(name: str, function: Function, text: str, low: Real, high: Real, ulps: float) -> Fit:
    return Fit(name, text, mp.mpf(low), mp.mpf(high), function, lambda x: 0, lambda x: 1, ulps)


def scaled_erfc(t: Real) -> Real:
    a = 3 * (1 + t) / (1 - t)
    return mp.erfc(a) * mp.exp(a * a) * (a + 3)


def log2_erfc(x: Real) -> Real:
    return mp.log(mp.erfc(x + 1), 2)


def fits(precision: Precision) -> list[Fit]:
    single = precision.name == "float"
    half_ln2 = mp.ln2 / 2 * 1.001
    low, high = mp.sqrt(0.5) - 1, mp.sqrt(2) - 1
    ratio = high / (high + 2)
    return [
        near_one("expPolynomial", mp.exp, "exp(x)", half_ln2, 1.6),
        near_one("exp2Polynomial", lambda x: 2**x, "2^x", 0.5, 1.6),
        near_one("fineExp2Polynomial", lambda x: 2**x, "2^x", 0.501, 0.4),
        near_one("exp10Polynomial", lambda x: 10**x, "10^x", half_ln2 / mp.ln10, 0.4),
        Fit("expm1Polynomial", "exp(x) - 1 = x + x^2 P(x)", -half_ln2, half_ln2, mp.expm1, lambda x: x,
            lambda x: x * x, 0.4),
        odd("sinhPolynomial", mp.sinh, "sinh(a)", 1, 0.5),
        Fit("logPolynomial", "log(1 + x) = x + x^2 P(x)", low, high, mp.log1p, lambda x: x, lambda x: x * x, 0.6)
        if single else odd("logPolynomial", lambda s: 2 * mp.atanh(s), "log((1 + a) / (1 - a))", ratio, 0.1, 2),
        odd("fineLog2Polynomial", lambda s: 2 * mp.atanh(s) / mp.ln2, "log2((1 + a) / (1 - a))", ratio,
            0.02 if single else 0.002, 2 / mp.ln2),
        plain("cbrtPolynomial", lambda x: mp.cbrt(1 + x), "cbrt(1 + x)", low, high, 2.0 ** (precision.bits - 14.5)),
        odd("sinPolynomial", mp.sin, "sin(a)", mp.pi / 2 + 0.03, 0.2),
        odd("sinpiPolynomial", mp.sinpi, "sin(pi a)", 0.5, 0.2, mp.pi),
        Fit("cosPolynomial", "cos(a) = 1 + a^2 P(a^2)", mp.zero, (mp.pi / 4 + 0.03) ** 2,
            lambda z: mp.cos(mp.sqrt(z)), lambda z: 1, lambda z: z, 1),
        odd("tanPolynomial", mp.tan, "tan(a)", mp.pi / 4 + 0.02, 0.6),
        odd("asinPolynomial", mp.asin, "asin(a)", 0.5, 0.2),
        odd("atanPolynomial", mp.atan, "atan(a)", 1, 0.5),
        plain("erfPolynomial", lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z), "erf(a) = a P(a^2)", 0, 1, 1),
        Fit("logErfcPolynomial", "erf(x + 1) = 1 - 2^P(x)", mp.zero, mp.mpf(3 if single else 5), log2_erfc,
            lambda x: 0, lambda x: 1, 2, lambda x: mp.erfc(x + 1) * mp.ln2 + 2.0 ** -(precision.bits - 8)),
        plain("erfcPolynomial", scaled_erfc, "erfc(a) = exp(-a^2) P((a - 3) / (a + 3)) / (a + 3)", -1,
              0.55 if single else 0.81, 1),
        near_one("inverseGammaPolynomial", lambda x: mp.rgamma(1 + x), "1 / gamma(1 + x)", 0.5, 0.2),
        plain("stirlingPolynomial", lambda x: mp.gamma(1 / x) * mp.exp(1 / x) * x ** (1 / x - 0.5),
              "gamma(a) = a^(a - 1/2) exp(-a) P(1 / a)", 0, 0.125, 0.5),
    ]


def constants(precision: Precision) -> str:
    lines = []

    def split(name: str, value: Real, *part_bits: int) -> None:
        for part, bits in zip(["_HIGH", "_LOW", "_LOWEST"], part_bits):
            lines.append(f"#define {name}{part} ({precision.literal(precision.rounded(value, bits))})")
            value -= precision.rounded(value, bits)

    # A short high part times an exponent is exact without a fused multiply-add.
    short = precision.bits - precision.max_exponent.bit_length()
    split("PI", mp.pi, 0, 0, 0)
    split("LOG2_E", 1 / mp.ln2, 0, 0)
    split("LOG10_E", 1 / mp.ln10, 0, 0)
    split("LN_2", mp.ln2, short, 0)
    split("LOG10_2", mp.log10(2), short, 0)

    bits = precision.word_bits
    count = (precision.max_exponent - precision.bits) // bits + 5
    with mp.workprec(bits * (count + 1)):
        turns = int(mp.ldexp(1 / (2 * mp.pi), bits * (count - 1)))
    words = [f"0x{turns >> bits * i & (1 << bits) - 1:0{bits // 4}x}" for i in reversed(range(count))]
    lines += ["", "// 1 / (2 pi) in fixed point, starting with its integer part."]
    lines.append(f"static constant {precision.word} {precision.name}TurnsPerRadian[] = {{{', '.join(words)}}};")
    return "\n".join([*lines, ""])


def main() -> None:
    for precision in Precision("float", 24, "uint", 32, 128, "f"), Precision("double", 53, "ulong", 64, 1024, ""):
        parts = ["// Generated by fit_polynomials.py.\n// clang-format off\n", constants(precision)]
        parts += [polynomial(fit, precision) for fit in fits(precision)]
        (Path(__file__).parent / "opencl/math" / f"{precision.name}_coefficients.h").write_text("\n".join(parts))


if __name__ == "__main__":
    main()
