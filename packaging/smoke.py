"""`make smoke`: installs what is in dist/, uses it and removes it. ONLY=linux tries one system."""

import sys
import time

import smoke_debian
import smoke_wine
from common import LINUX_DEB, ROOT, WINDOWS_SETUP
from smoke_steps import SCREENSHOTS, virtual_screen

TRIALS = {
    "linux": (LINUX_DEB, "in a bare Debian 12 root", smoke_debian.smoke),
    "windows": (WINDOWS_SETUP, "under Wine", smoke_wine.smoke),
}


def main(names: list[str]) -> None:
    for name in names:
        if name not in TRIALS:
            raise SystemExit(f"Choose from {', '.join(TRIALS)}, not {name}.")
        installer, where, smoke = TRIALS[name]
        if not installer.exists():
            raise SystemExit(f"There is no {installer.name}. Run `make installers` first.")
        print(f"{installer.name}, {where}", flush=True)
        start = time.monotonic()
        with virtual_screen():
            smoke()
        print(f"Passed in {time.monotonic() - start:.0f} s\n", flush=True)
    print(f"Look at the screenshots and reports in {SCREENSHOTS.relative_to(ROOT)}/.")


if __name__ == "__main__":
    main(sys.argv[1:] or list(TRIALS))
