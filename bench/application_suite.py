"""The part of the benchmark that times picture editors and scientific libraries, and compares what they compute."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from implementations import REFERENCE, Implementation
from launches import Array
from program_suites import FFMPEG, clip, cold_and_warm, shortest
from report import Table, figure
from session import BENCH, Session

Command = list[str]


@dataclass
class Application:
    command: Callable[[Path, Path, bool], Command]  # from a picture, the result's path and whether to use OpenCL
    result: str  # a picture, or a file of floats
    tolerance: float  # a fraction of the largest value
    has_own_code: bool = True
    needs_gpu: bool = False


def scheme_string(path: Path) -> str:
    return '"' + str(path).replace("\\", "\\\\").replace('"', '\\"') + '"'


def gimp(picture: Path, result: Path, opencl: bool) -> Command:
    settings = result.with_name("gimprc")
    settings.write_text(f"(use-opencl {'yes' if opencl else 'no'})\n")
    script = f"""(let* ((image (car (gimp-file-load 1 {scheme_string(picture)} "")))
                        (layer (car (gimp-image-get-active-layer image))))
                   (plug-in-gauss 1 image layer 12 12 1)
                   (plug-in-mblur 1 image layer 0 20 30 0 0)
                   (plug-in-pixelize 1 image layer 4)
                   (gimp-file-save 1 image layer {scheme_string(result)} ""))"""
    variables = [f"GIMP2_DIRECTORY={result.parent / 'gimp'}", f"GEGL_USE_OPENCL={'cpu' if opencl else 'no'}"]
    return ["env", *variables, "gimp-console", "-d", "-f", "-g", str(settings), "-b", script, "-b", "(gimp-quit 0)"]


def imagemagick(picture: Path, result: Path, opencl: bool) -> Command:
    # Where it cannot write its profile, it takes the first GPU without a race against its own code.
    (result.parent / "ImageMagick/ImagemagickOpenCLDeviceProfile.xml").mkdir(parents=True, exist_ok=True)
    variables = [f"MAGICK_OPENCL_CACHE_DIR={result.parent}", f"MAGICK_OCL_DEVICE={'true' if opencl else 'false'}"]
    effects = "-alpha on -despeckle -modulate 110,80 -blur 0x3 -motion-blur 0x3+30 -rotational-blur 2 -resize 61%"
    return ["env", *variables, "magick", str(picture), *effects.split(), "-depth", "8", str(result)]


def darktable(picture: Path, result: Path, opencl: bool) -> Command:
    settings = [f"opencl={opencl}".lower(), "opencl_disable_drivers_blacklist=true", "plugins/imageio/storage/disk/overwrite=1"]
    core = ["--configdir", str(result.parent / "darktable"), *(word for each in settings for word in ("--conf", each))]
    return ["darktable-cli", str(picture), str(result), "--width", "1280", "--hq", "true", "--core", *core]


def python(script: str) -> Callable[[Path, Path, bool], Command]:
    path = str(BENCH / "applications" / script)
    return lambda _, result, opencl: [sys.executable, path, "opencl" if opencl else "plain", str(result)]


ONE_LEVEL = 1.5 / 255
APPLICATIONS = {
    "GIMP": Application(gimp, "gimp.ppm", ONE_LEVEL),
    "ImageMagick": Application(imagemagick, "magick.ppm", ONE_LEVEL, needs_gpu=True),
    "darktable": Application(darktable, "darktable.ppm", ONE_LEVEL, needs_gpu=True),
    "OpenMM": Application(python("openmm_water.py"), "forces.f32", 1e-3),
    "clFFT": Application(python("clfft_planes.py"), "spectrum.f32", 1e-5),
    "CLBlast": Application(python("clblast_products.py"), "product.f32", 1e-5, has_own_code=False),
    "silx": Application(python("silx_tomography.py"), "slice.f32", 1e-3, has_own_code=False),
}


def read_result(path: Path) -> Array:
    if path.suffix == ".f32":
        return np.fromfile(path, np.float32)
    pixels = subprocess.run([*FFMPEG, "-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"], capture_output=True, check=True)
    return np.frombuffer(pixels.stdout, np.uint8).astype(np.float32)


def distance(result: Path, reference: Path) -> float:
    """The largest difference as a fraction of the largest value."""
    values, expected = read_result(result), read_result(reference)
    return float(np.abs(values - expected).max() / np.abs(expected).max()) if values.shape == expected.shape else np.inf


def measure(session: Session, name: str, application: Application, picture: Path) -> list[list[str]]:
    def result_of(who: Implementation) -> Path:
        return who.caches / application.result

    times = {}
    for who in session.implementations:
        shown = who.variant(who.name, BENCH_SHOW_GPU="1") if application.needs_gpu else who
        times[who.name] = cold_and_warm(session, shown, name, application.command(picture, result_of(who), True))
    own_result = session.scratch / application.result
    own = shortest(session, session.ours, application.command(picture, own_result, False)) if application.has_own_code else None
    references = [(who.name, result_of(who)) for who in session.implementations if who.name == REFERENCE and all(times[who.name])]
    references += [("its own code", own_result)] if own else []
    for who in session.implementations:
        if not all(times[who.name]):
            continue
        # A peer's time counts as long as it did the same work.
        tolerance = application.tolerance * (1 if who is session.ours else 2)
        if not references:
            session.fault(who.name, f"{name} has no result to compare with")
        elif not (error := distance(result_of(who), references[0][1])) <= tolerance:
            session.fault(who.name, f"{name} differs from {references[0][0]} by {error:.2g} of the largest value")
            times[who.name] = (None, None)
    cold, warm = zip(*times.values())
    return [[f"{name}, cold", *map(figure, cold), ""], [f"{name}, warm", *map(figure, warm), figure(own) if application.has_own_code else ""]]


def applications(session: Session) -> str:
    picture = session.scratch / "picture.ppm"
    subprocess.run([*FFMPEG, "-i", clip(session), "-frames:v", "1", picture], check=True)
    table = Table(["Program (s)", *session.names, "Without OpenCL"])
    for name, application in APPLICATIONS.items():
        if not session.wants(name):
            continue
        if application.command is imagemagick and not shutil.which("magick"):
            print("ImageMagick is left out: no `magick` is on PATH", file=sys.stderr)
            continue
        table.rows += measure(session, name, application, picture)
    return table.markdown()
