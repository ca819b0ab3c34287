"""The OpenCL implementations that are compared, and how a child process is made to see just one of them."""

import os
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

OURS = "cl2cm"
REFERENCE = "POCL 3.1"
INTEL = "Intel"
CONDA_PACKAGES = {"pocl7": "pocl-cpu=7.1", "intel": "intel-opencl-rt"}


@dataclass
class Implementation:
    name: str
    library: str
    caches: Path
    variables: dict[str, str] = field(default_factory=dict)

    def environment(self, cold: bool = False, **more: str) -> dict[str, str]:
        """With `cold`, every kernel cache starts empty."""
        caches = Path(tempfile.mkdtemp(dir=self.caches)) if cold else self.caches
        icd = self.caches / "only.icd"
        icd.write_text(self.library + "\n")
        return {
            "CL2CM_CACHE_DIR": str(caches / "cl2cm"),
            **os.environ,
            **({"CL2CM_CACHE_DIR": str(caches / "cl2cm")} if cold else {}),
            "OCL_ICD_VENDORS": str(icd),
            "POCL_CACHE_DIR": str(caches / "pocl"),
            "XDG_CACHE_HOME": str(caches),
            "PYOPENCL_NO_CACHE": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            "OPENBLAS_NUM_THREADS": "1",
            **self.variables,
            **more,
        }

    def variant(self, name: str, **variables: str) -> "Implementation":
        return Implementation(name, self.library, self.caches, {**self.variables, **variables})


def install_peers(peers: Path) -> None:
    for folder, package in CONDA_PACKAGES.items():
        if not (peers / folder).exists():
            subprocess.run(["micromamba", "create", "-y", "-p", peers / folder, "-c", "conda-forge", package], check=True)


def find_implementations(build: Path, peers: Path, caches: Path) -> list[Implementation]:
    """Ours comes first and the reference second. The others are optional."""
    found: list[Implementation] = []

    def add(name: str, library: str, **variables: str) -> None:
        folder = caches / str(len(found))
        folder.mkdir()
        found.append(Implementation(name, library, folder, variables))

    add(OURS, str(build / "lib/cl2cm/libcl2cm.so"), CL2CM_BACKEND="cpu", CL2CM_ANY_DEVICE_TYPE="1")
    add(REFERENCE, Path("/etc/OpenCL/vendors/pocl.icd").read_text().strip())
    for icd in peers.glob("pocl7/etc/OpenCL/vendors/pocl.icd"):
        add("POCL 7.1", icd.read_text().strip())
    for icd in peers.glob("intel/etc/OpenCL/vendors/intel*.icd"):
        add(INTEL, icd.read_text().strip(), LD_PRELOAD=str(peers / "intel/lib/libstdc++.so.6"))
    return found
