"""What the parts of one benchmark run share."""

import sys
from dataclasses import dataclass, field
from pathlib import Path

from implementations import Implementation

BENCH = Path(__file__).resolve().parent


@dataclass
class Session:
    build: Path
    scratch: Path
    results: Path  # lasts between runs
    implementations: list[Implementation]
    seconds: float  # of repetitions for each kernel
    rounds: int
    only: list[str]
    reuse_peers: bool
    faults: list[str] = field(default_factory=list)

    @property
    def ours(self) -> Implementation:
        return self.implementations[0]

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.implementations]

    def wants(self, name: str) -> bool:
        return not self.only or any(part in name for part in self.only)

    def fault(self, who: str, message: str) -> None:
        print(f"{who}: {message}", file=sys.stderr)
        if who.startswith(self.ours.name):
            self.faults.append(message)
