"""Checks that every golden holds exactly in each supported environment.

Needs x86-64 Linux, the dev extra, gcc and micromamba. The aarch64 runs also need Debian's
qemu-user, gcc-aarch64-linux-gnu and libstdc++6-arm64-cross. Environments are kept in
build/portability.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from compile_kernels import COMPILED, DIRECTIVES, EXACT, QUICK, write_source
from Cython.Build import cythonize

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "build" / "portability"
COPY = WORK / "package"
OLDEST, NEWEST = ("numpy==1.26.0", "pillow==11.3.0", "click==8.1.0"), ("numpy", "pillow", "click")
MASKED = {
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4",
}
INTERPRETED = {"VERLETCLI_INTERPRET": "1"}
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
# Python, processor, packages and environment variables.
RUNS = [
    ("3.11", "x86_64", OLDEST, {}),
    ("3.11", "x86_64", NEWEST, {}),
    ("3.12", "x86_64", NEWEST, {}),
    ("3.13", "x86_64", NEWEST, {}),
    ("3.14", "x86_64", NEWEST, {}),
    ("3.15", "x86_64", NEWEST, {}),
    ("3.13", "x86_64", NEWEST, MASKED),
    ("3.14", "x86_64", NEWEST, INTERPRETED),
    ("3.11", "aarch64", OLDEST, {}),
    ("3.13", "aarch64", NEWEST, {}),
]
VERSIONS = (
    "import numpy, PIL, platform as p, verletcli as v; "
    "print(p.machine(), 'Python', p.python_version(), 'NumPy', numpy.__version__, "
    "'Pillow', PIL.__version__, 'compiled' if v.physics_is_compiled() else 'interpreted', end='')"
)


def interpreter(version, machine):
    prefix = WORK / f"python-{version}-{machine}"
    if not prefix.exists():
        platform = "linux-64" if machine == "x86_64" else "linux-aarch64"
        create = ["micromamba", "create", "-qy", "-c", "conda-forge", "--platform", platform]
        subprocess.run([*create, "-p", prefix, f"python={version}"], check=True)
    return [*(QEMU if machine == "aarch64" else []), prefix / "bin" / "python3"]


def libraries(version, machine, packages):
    folder = WORK / f"packages-{version}-{machine}-{'oldest' if packages == OLDEST else 'newest'}"
    if not folder.exists():
        # An older Python's pip passes over releases that need a newer one.
        pip = [*interpreter(version, "x86_64"), "-m", "pip"]
        install = [*pip, "install", "-q", "--only-binary=:all:"]
        install += [f"--platform=manylinux{tag}_{machine}" for tag in ("2014", "_2_27", "_2_28")]
        install += [f"--python-version={version}", f"--target={folder}", "--no-compile"]
        subprocess.run(
            [*install, *packages, "fontpkg-space-mono==1.3", "jinja2", "coloraide"], check=True
        )
    return folder


def copy_package():
    """A copy of the package, with its kernels as C, for each Python's module to be built in."""
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(
        ROOT / "verletcli", COPY / "verletcli", ignore=shutil.ignore_patterns("_compiled.*")
    )
    for package in COMPILED["SOURCES"]:
        source = write_source(package, COPY / "verletcli")
        cythonize(str(source), compiler_directives=DIRECTIVES, quiet=True)
        source.unlink()


def compile_for(version, machine):
    headers = WORK / f"python-{version}-{machine}" / "include" / f"python{version}"
    command = [f"{machine}-linux-gnu-gcc", "-shared", "-fPIC", f"-I{headers}", *EXACT, *QUICK]
    for source in COPY.glob("verletcli/*/_compiled.c"):
        module = source.with_suffix(f".cpython-{version.replace('.', '')}-{machine}-linux-gnu.so")
        if not module.exists():
            subprocess.run([*command, source, "-o", module], check=True)


def holds(version, machine, packages, variables):
    python = interpreter(version, machine)
    compile_for(version, machine)
    path = os.pathsep.join(map(str, (COPY, libraries(version, machine, packages))))
    options = {"env": os.environ | variables | {"PYTHONPATH": path}, "cwd": COPY, "text": True}
    name = subprocess.check_output([*python, "-c", VERSIONS], **options)
    check = [
        "-m",
        "verletcli",
        "golden",
        "check",
        "--dir",
        ROOT / "golden",
        "--artifacts",
        WORK / "failures",
    ]
    result = subprocess.run([*python, *check], stdout=subprocess.PIPE, **options)
    told = [line for line in result.stdout.splitlines() if not line.endswith(": passed")]
    print(
        f"{name}{', CPU features masked' if variables is MASKED else ''}:",
        "\n".join(told),
        flush=True,
    )
    return result.returncode == 0 and name.endswith("interpreted") == (variables is INTERPRETED)


if __name__ == "__main__":
    copy_package()
    results = [holds(*run) for run in RUNS]
    sys.exit(not all(results))
