"""Build the C core if there is a compiler. pyproject.toml holds everything else."""

import sys
import sysconfig
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from tempfile import TemporaryDirectory

from setuptools import setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py
from setuptools.errors import CCompilerError, ExecError, PlatformError

# What the core needs of a toolchain: Python's headers, and the vectors of GCC or Clang.
PROBE = "#include <Python.h>\ndouble __attribute__((vector_size(16))) probe;\n"

# Microsoft's compiler has no such vectors, so pyproject.toml brings Zig's Clang to Windows.
ZIG_TARGETS = {"win-amd64": "x86_64-windows-gnu", "win-arm64": "aarch64-windows-gnu"}

# One build serves every later Python, except that free-threaded ones have no stable ABI.
STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")


class BuildPython(build_py):
    """Exporting a model needs the device's source, so the package gets a copy."""

    def run(self):
        super().run()
        for source in () if self.editable_mode else Path("csrc").glob("device*"):
            self.copy_file(str(source), str(Path(self.build_lib, "tsir_ref", "deploy")))


class BuildCore(build_ext):
    """Go without the core if there is no compiler, but never hide an error in our own C."""

    def run(self):
        self.built = False
        target = Path(self.get_ext_fullpath("tsir_ref._core"))
        try:
            super().run()
        finally:
            # Python would import an earlier build's core under any of these suffixes.
            stale_paths = {target.with_name(f"_core{suffix}") for suffix in EXTENSION_SUFFIXES}
            if self.built:
                stale_paths.discard(target)
            for path in stale_paths:
                path.unlink(missing_ok=True)

    def build_extension(self, ext):
        ext.optional = not self.has_compiler()
        if self.plat_name in ZIG_TARGETS:
            self.build_with_zig(ext)
        else:
            super().build_extension(ext)
        self.built = True

    def has_compiler(self):
        with TemporaryDirectory() as folder:
            source = Path(folder, "probe.c")
            source.write_text(PROBE, encoding="utf-8")
            try:
                if self.plat_name in ZIG_TARGETS:  # which a site's policy may forbid to run
                    self.zig("-c", source, "-o", source.with_suffix(".obj"))
                else:
                    self.compiler.compile([str(source)], output_dir=folder)
            except CCompilerError, ExecError, PlatformError:
                return False
        return True

    def build_with_zig(self, ext):
        target = Path(self.get_ext_fullpath(ext.name))
        linked = Path(self.build_temp, "_core.pyd")  # beside an import library that must not ship
        flags = [f"-D{name}={value or ''}" for name, value in ext.define_macros]
        flags += [f"-I{folder}" for folder in ext.include_dirs]
        flags += [f"-L{folder}" for folder in self.library_dirs if Path(folder).is_dir()]
        flags += ["-lpython3" if STABLE_ABI else f"-lpython3{sys.version_info.minor}t"]
        self.zig("-shared", *ext.extra_compile_args, *ext.sources, *flags, "-o", linked)
        self.mkpath(str(target.parent))
        self.copy_file(str(linked), str(target))

    def zig(self, *arguments):
        command = [sys.executable, "-m", "ziglang", "cc", "-target", ZIG_TARGETS[self.plat_name]]
        # pyconfig.h leaves these two to Microsoft's compiler and to the build.
        command += ["-DMS_WIN64="] if STABLE_ABI else ["-DMS_WIN64=", "-DPy_GIL_DISABLED=1"]
        command += [f"-I{folder}" for folder in self.include_dirs]
        self.spawn([*command, *map(str, arguments)])


setup(
    cffi_modules=["build_ffi.py:ffi"],
    cmdclass={"build_ext": BuildCore, "build_py": BuildPython},
    options={"bdist_wheel": {"py_limited_api": "cp315"} if STABLE_ABI else {}},
)
