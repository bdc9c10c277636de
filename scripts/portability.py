"""Checks that every golden holds exactly in each supported environment.

Needs x86-64 Linux, the dev extra, gcc, clang and micromamba. The aarch64 runs also need Debian's
qemu-user, gcc-aarch64-linux-gnu and libstdc++6-arm64-cross, and the wine run needs its wine, wine64
and gcc-mingw-w64-x86-64-win32.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from pathlib import Path

import wine
from compile_kernels import ALWAYS_INLINE, COMPILED, DIRECTIVES, EXACT, QUICK, write_source
from Cython.Build import cythonize

ROOT = Path(__file__).resolve().parents[1]
OLDEST, NEWEST = ("numpy==1.26.0", "pillow==11.3.0", "click==8.1.0"), ("numpy", "pillow", "click")
NEEDED = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
MASKED = {
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4",
}
INTERPRETED = {"VERLETCLI_INTERPRET": "1"}
CONDA_PLATFORMS = {"x86_64": "linux-64", "aarch64": "linux-aarch64", "wine": "win-64"}
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
# Python, machine, packages and environment variables, of which CC names another compiler than GCC.
RUNS = [
    ("3.11", "x86_64", OLDEST, {}),
    ("3.11", "x86_64", NEWEST, {}),
    ("3.12", "x86_64", NEWEST, {}),
    ("3.13", "x86_64", NEWEST, {}),
    ("3.14", "x86_64", NEWEST, {}),
    ("3.15", "x86_64", NEWEST, {}),
    ("3.13", "x86_64", NEWEST, MASKED),
    ("3.13", "x86_64", NEWEST, {"CC": "clang"}),
    ("3.14", "x86_64", NEWEST, INTERPRETED),
    ("3.11", "aarch64", OLDEST, {}),
    ("3.13", "aarch64", NEWEST, {}),
    ("3.13", "wine", NEWEST, {}),
]
VERSIONS = (
    "import numpy, PIL, platform as p, sysconfig; "
    "from verletcli.support.compiled import SOURCES, compiled; "
    "print(sysconfig.get_platform(), 'Python', p.python_version(), 'NumPy', numpy.__version__, "
    "'Pillow', PIL.__version__, "
    "'compiled' if all(map(compiled, SOURCES)) else 'interpreted', end='')"
)


def python_folder(work, version, machine):
    prefix = work / f"python-{version}-{machine}"
    if not prefix.exists():
        create = ["micromamba", "create", "-qy", "-c", "conda-forge"]
        create += ["--platform", CONDA_PLATFORMS[machine], "-p", prefix]
        subprocess.run([*create, f"python={version}"], check=True)
        if machine == "wine":
            wine.repair(prefix)
    return prefix


def libraries(work, version, machine, packages):
    folder = work / f"packages-{version}-{machine}-{'oldest' if packages == OLDEST else 'newest'}"
    if not folder.exists():
        platforms = [f"manylinux{tag}_{machine}" for tag in ("2014", "_2_27", "_2_28")]
        if machine == "wine":
            # On Linux, pip leaves out what click needs only on Windows.
            platforms, packages = ["win_amd64"], (*packages, "colorama")
        # An older Python's pip passes over releases that need a newer one.
        pip = [python_folder(work, version, "x86_64") / "bin" / "python3", "-m", "pip"]
        install = [*pip, "install", "-q", "--only-binary=:all:"]
        install += [f"--platform={platform}" for platform in platforms]
        install += [f"--python-version={version}", f"--target={folder}", "--no-compile"]
        subprocess.run([*install, *packages, *NEEDED], check=True)
    return folder


def copy_package(copy):
    """A copy of the package, with its kernels as C, for each Python's module to be built in."""
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(
        ROOT / "verletcli", copy / "verletcli", ignore=shutil.ignore_patterns("_compiled.*")
    )
    for package in COMPILED["SOURCES"]:
        source = write_source(package, copy / "verletcli")
        cythonize(str(source), compiler_directives=DIRECTIVES, quiet=True)
        source.unlink()


def compile_for(copy, prefix, version, machine, other_compiler):
    digits = version.replace(".", "")
    if machine == "wine":
        compiler = [*wine.COMPILER, f"-I{prefix}/include"]
        linked, ending = [prefix / f"python{digits}.dll"], f".cp{digits}-win_amd64.pyd"
    else:
        name = other_compiler or f"{machine}-linux-gnu-gcc"
        compiler = [name, "-fPIC", f"-I{prefix}/include/python{version}"]
        linked, ending = [], f".cpython-{digits}-{machine}-linux-gnu.so"
    for source in copy.glob("verletcli/*/_compiled.c"):
        module = source.with_suffix(ending)
        if other_compiler or not module.exists():
            flags = [*EXACT, *QUICK, *([ALWAYS_INLINE] if source.parent.name == "physics" else [])]
            command = [*compiler, "-shared", *flags, source, *linked, "-o", module]
            subprocess.run(command, check=True)


@contextmanager
def interpreter(work, prefix, machine, import_path):
    """Yields the command that starts that Python, and the environment variables that it needs."""
    if machine == "wine":
        path = ";".join(map(wine.windows_path, import_path))
        with wine.running(work / "wine", prefix) as variables:
            yield ["wine", prefix / "python.exe"], variables | {"PYTHONPATH": path}
    else:
        emulator = QEMU if machine == "aarch64" else []
        path = os.pathsep.join(map(str, import_path))
        yield [*emulator, prefix / "bin" / "python3"], {"PYTHONPATH": path}


def holds(work, copy, version, machine, packages, variables):
    prefix = python_folder(work, version, machine)
    import_path = (copy, libraries(work, version, machine, packages))
    compile_for(copy, prefix, version, machine, variables.get("CC"))
    spelled = wine.windows_path if machine == "wine" else str
    check = ["-m", "verletcli", "golden", "check", "--dir", spelled(ROOT / "golden")]
    check += ["--artifacts", spelled(work / "failures")]
    with interpreter(work, prefix, machine, import_path) as (python, needed):
        options = {"input": "", "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        options |= {"env": os.environ | variables | needed, "cwd": copy, "encoding": "utf-8"}
        name = subprocess.run([*python, "-c", VERSIONS], **options).stdout
        result = subprocess.run([*python, *check], **options)
    told = [line for line in result.stdout.splitlines() if ": passed" not in line]
    remark = "CPU features masked" if variables is MASKED else variables.get("CC")
    print(f"{name}{f', {remark}' if remark else ''}:", "\n".join(told), flush=True)
    engine = "interpreted" if variables is INTERPRETED else "compiled"
    return result.returncode == 0 and name.endswith(engine)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CONDA_PLATFORMS, help="run only that machine's rows")
    parser.add_argument(
        "--work",
        type=Path,
        default=ROOT / "build" / "portability",
        help="where the environments are kept (default: build/portability)",
    )
    given = parser.parse_args()
    work = given.work.resolve()
    copy = work / "package"
    copy_package(copy)
    results = [holds(work, copy, *run) for run in RUNS if given.only in (None, run[1])]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
