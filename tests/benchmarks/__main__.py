"""Run every benchmark, or those named: python -m benchmarks updates dragging"""

import importlib
import os
import platform
import subprocess
import sys
from pathlib import Path

import bayesdesk  # noqa: F401  (it sets NumPy's threads, so it comes before any other import of it)

FOLDER = Path(__file__).parent
NAMES = sorted(
    path.stem for path in FOLDER.glob("*.py") if "def report(" in path.read_text("utf-8")
)
NAMES.remove("__main__")

if len(sys.argv) == 2:
    if sys.platform == "linux" and "DISPLAY" not in os.environ:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    importlib.import_module(f"benchmarks.{sys.argv[1]}").report()
else:
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in sys.argv[1:] or NAMES:
        print(f"\n## {name.replace('_', ' ').capitalize()}\n", flush=True)
        subprocess.run([sys.executable, "-m", "benchmarks", name], check=True)  # each starts cold
