#!/usr/bin/env python3
"""Lists the forms of instructions and messages that our code executed on the simulator and Intel's did not.

Usage: uncalibrated_forms.py DIRECTORY, where runs of both compilers' code have left listings (CL2CM_SIM_PROFILE).
A form is an operation with one trait: its operand types, or a modifier, region or mask that it is used with.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

INSTRUCTION = re.compile(r"(?:\((?P<mask>[^)]*)\) )?(?P<name>[\w.]+)(?: \((?P<lanes>\d+)\|M\d+\))?(?P<operands>[^{/]*)")
TRAITS = {
    r"\(sat\)": "saturating",
    r"\(abs\)": "with (abs)",
    r" [-~](\(abs\))?[ra]": "with a negated source",
    r"\((eq|ne|lt|le|gt|ge|ov|un|eo)\)": "with a condition",
    r"r\[a0[^]]*\]<\d+,\d+>": "with an address for each row",
    r"^ (\S*\)\S* )?(\(sat\))?r\[a0": "with an indirect destination",
    r"r\[a0[^]]*\]<\d+;": "with an indirect source",
    r"acc\d": "with an accumulator",
}


def forms_of(text: str) -> set[str]:
    match = INSTRUCTION.match(text)
    if match is None:
        return {text}
    name, operands = match["name"].split(".0x")[0], match["operands"]
    if "//" in text:
        return {f"message: {text.split('// ')[1].strip()}"}
    # Signs matter to few operations, and would multiply the forms.
    types = [kind.removeprefix("u") for kind in re.findall(r":([a-z]+)", operands)]
    forms = {f"{name} {types[0]} <- {' '.join(sorted(set(types[1:])))}" if types[1:] else name}
    forms |= {f"{name} {trait}" for pattern, trait in TRAITS.items() if re.search(pattern, operands)}
    if combining := re.search(r"\.(a(ny|ll)\w*)", match["mask"] or ""):
        forms.add(f"predicate .{combining[1]}")
    return forms


def main() -> None:
    users: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for path in Path(sys.argv[1]).glob("*.txt"):
        title, _, *lines = path.read_text().splitlines()
        kernel, origin = path.name.split(".")[:2]
        for text in {line.split(maxsplit=3)[3] for line in lines}:
            for form in forms_of(text):
                users[title.split()[-1], form][origin].add(kernel)
    ours = {key: origins for key, origins in users.items() if "cm" in origins}
    missing = sorted(key for key, origins in ours.items() if "opencl" not in origins)
    for gpu, form in missing:
        print(f"{gpu:6} {form:60} {' '.join(sorted(ours[gpu, form]['cm'])[:3])}")
    print(f"{len(missing)} of the {len(ours)} forms of our code are not calibrated")


if __name__ == "__main__":
    main()
