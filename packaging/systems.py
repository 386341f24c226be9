"""How the private Python differs between Linux and Windows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class System:
    name: str
    conda_platform: str
    wheel_platform: str
    conda_packages: tuple[str, ...]  # pinned: Python, and each library of its that is shipped
    library: str  # the folder of the standard library
    modules: str  # the folder of its compiled modules
    binaries: dict[str, str]  # the files to take from the conda environment, and where they go
    qt: str  # the folder with Qt's plugins/

    @property
    def site_packages(self) -> str:
        return f"{self.library}/site-packages"


_BOTH = ("python=3.11.16", "bzip2=1.0.8", "libffi=3.7.0", "liblzma=5.8.3", "libzlib=1.3.2")

LINUX = System(
    "linux",
    "linux-64",
    "x86_64-manylinux_2_34",
    (*_BOTH, "libexpat=2.8.5"),
    "lib/python3.11",
    "lib/python3.11/lib-dynload",
    {
        "bin/python3.11": "bin",
        "lib/libbz2.so.1.0": "lib",
        "lib/libexpat.so.1": "lib",
        "lib/libffi.so.8": "lib",
        "lib/liblzma.so.5": "lib",
        "lib/libz.so.1": "lib",
    },
    "PySide6/Qt",
)

WINDOWS = System(
    "windows",
    "win-64",
    "x86_64-pc-windows-msvc",
    (*_BOTH, "libexpat=2.8.1", "vc14_runtime=14.51.36247"),
    "Lib",
    "DLLs",
    {
        "pythonw.exe": "",
        "python3.dll": "",
        "python311.dll": "",
        "vcruntime140.dll": "",
        "vcruntime140_1.dll": "",
        "Library/bin/zlib.dll": "",
        "DLLs/*.pyd": "DLLs",
        "Library/bin/ffi-8.dll": "DLLs",
        "Library/bin/libbz2.dll": "DLLs",
        "Library/bin/libexpat.dll": "DLLs",
        "Library/bin/liblzma.dll": "DLLs",
    },
    "PySide6",
)
