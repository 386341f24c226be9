"""`make installers`: writes the Linux and Windows installers to dist/. ONLY=linux builds one."""

import sys
import time

import for_linux
import for_windows
import runtime
from common import DIST, VERSION, run, write

BUILDERS = {"linux": for_linux.build, "windows": for_windows.build}
MOST_MEGABYTES = 120


def main(names: list[str]) -> None:
    if unknown := set(names) - set(BUILDERS):
        raise SystemExit(f"Choose from {', '.join(BUILDERS)}, not {', '.join(unknown)}.")
    DIST.mkdir(exist_ok=True)
    wheel = runtime.build_wheel()
    for name in names:
        start = time.monotonic()
        for path in BUILDERS[name](wheel):
            megabytes = path.stat().st_size / 1e6
            print(f"{megabytes:5.0f} MB  dist/{path.name}")
            if megabytes > MOST_MEGABYTES:
                raise SystemExit(f"That is more than {MOST_MEGABYTES} MB.")
        print(f"Built for {name} in {time.monotonic() - start:.0f} s", flush=True)
    built = sorted(path.name for path in DIST.glob(f"*{VERSION}*"))
    write(DIST / "SHA256SUMS.txt", run("sha256sum", *built, cwd=DIST))


if __name__ == "__main__":
    main(sys.argv[1:] or list(BUILDERS))
