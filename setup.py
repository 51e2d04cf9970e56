"""Compile every Cython module under src.

CTREE_DEBUG=1 adds bounds checks, AddressSanitizer and UBSan. ``.ci/sanitize`` runs such a build.
"""

import os
import sys

from Cython.Build import cythonize
from setuptools import Extension, setup

DEBUG = os.environ.get("CTREE_DEBUG") == "1"
BUILD = "build/debug" if DEBUG else "build/release"
JOBS = min(os.cpu_count() or 1, 8)
# Cython's memoryview code is compiled once, into this module, and not into each that uses it.
RUNTIME = "ctree._cython_runtime"

# Without contraction, processors with fused multiply-add round as all others do.
EXACT = ["-ffp-contract=off"]
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
# Python's own flags let signed integers wrap, which would hide an overflow from UBSan.
NO_WRAPPING = ["-fno-wrapv", "-fstrict-overflow"]
# From 3.15, Python's own flags keep a register for the frame pointer, which the hot loops miss.
REGISTERS = ["-fomit-frame-pointer"] if sys.platform == "linux" else []

if sys.platform == "win32":
    FLAGS = {}
elif DEBUG:
    FLAGS = {
        "extra_compile_args": ["-O1", "-g1", *EXACT, *SANITIZERS, *NO_WRAPPING],
        "extra_link_args": SANITIZERS,
    }
else:
    FLAGS = {"extra_compile_args": ["-O3", "-g0", "-funroll-loops", *REGISTERS, *EXACT]}

if __name__ == "__main__":  # cythonize's worker processes may import this file
    setup(
        ext_modules=cythonize(
            [Extension("*", ["src/ctree/**/*.pyx"], **FLAGS), Extension(RUNTIME, [], **FLAGS)],
            build_dir=BUILD,
            include_path=["src"],
            nthreads=JOBS,
            shared_utility_qualified_name=RUNTIME,
            compiler_directives={
                "language_level": 3,
                "boundscheck": DEBUG,
                "initializedcheck": DEBUG,
                "wraparound": False,
                "cdivision": True,
                "auto_pickle": False,
            },
        ),
        options={"build": {"build_base": BUILD}, "build_ext": {"parallel": JOBS}},
    )
