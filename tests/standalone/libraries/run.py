"""Checks pages made with the newest GSAP, Motion and Lottie. It needs npm, and is too slow for CI.

Each page looks after reduced motion only if its address ends in "?careful".
Name scripts to run only those.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import verletcli

# For each, its `endless` status, and how many elements move if it is careless.
PAGES = {"gsap.js": ("pass", 3), "motion.jsx": ("review", 3), "lottie.js": ("review", 1)}
STYLE = ".tile { width: 80px; height: 80px; margin: 20px; background: #3fd0b8 }"
SCRIPT = "wait 0.6s\nscroll by 0 900 over 1.2s ease in-out\n"


def digest(page):
    clip = verletcli.Clip(page, script=SCRIPT, fps=10, duration=2.4)
    frames = [hashlib.sha256(pixels).digest() for pixels in clip]
    assert len(set(frames)) > 12, f"{page} hardly moves"
    return b"".join(frames)


def under_load(work):
    hogs = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())
    ]
    try:
        return work()
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


def check(entry, endless, movers):
    name = Path(entry).stem
    bundle = ["npx", "esbuild", entry, "--bundle", "--jsx=automatic", f"--outfile={name}.out.js"]
    subprocess.run([*bundle, "--log-level=error"], check=True)
    page = f"{name}.html"
    Path(page).write_text(
        f"<!doctype html><style>{STYLE}</style><body><script src={name}.out.js></script>"
    )

    def five_runs():
        return {digest(page) for _ in range(5)}

    results = five_runs() | under_load(five_runs)
    print(f"{name}: {len(results)} different results in 5 idle runs and 5 under load")
    careless, careful = (verletcli.audit(page + query) for query in ("", "?careful"))
    print(careless, careful, sep="\n", flush=True)
    return (
        len(results) == 1
        and [check.status for check in careless.checks.values()] == ["pass", endless, "fail"]
        and [check.status for check in careful.checks.values()] == ["pass", endless, "pass"]
        and len(careless.checks["reduced-motion"].findings) == movers
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(shutil.copytree(Path(__file__).parent, Path(scratch, "pages")))
        subprocess.run(["npm", "install", "--silent"], check=True)
        subprocess.run(["npm", "ls"], check=True)
        wrong = [entry for entry in sys.argv[1:] or PAGES if not check(entry, *PAGES[entry])]
    sys.exit(f"wrong: {', '.join(wrong)}" if wrong else 0)
