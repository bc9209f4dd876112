"""Has CMake build the Python module and the command.

$CMAKE_ARGS may add options, such as -DCSTEREO_CUDA=OFF.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent


def build(folder: Path, core_only: str, target: str) -> None:
    command = ["bash", str(ROOT / "scripts" / "build"), os.path.relpath(folder, ROOT)]
    command += [f"-DCSTEREO_CORE_ONLY={core_only}", *shlex.split(os.environ.get("CMAKE_ARGS", ""))]
    command += ["-DBUILD_SHARED_LIBS=OFF", f"-DCSTEREO_PYTHON={sys.executable}"]
    subprocess.run(command, check=True, env={**os.environ, "CSTEREO_TARGET": target})


class BuildWithCMake(build_ext):
    """Builds the matcher, which must succeed, and then all the rest, which need not."""

    def build_extension(self, ext: Extension) -> None:
        # An earlier build's cache would keep its options, and the paths of pip's temporary tools.
        folder = Path(self.build_temp).resolve().parent / "cmake"
        shutil.rmtree(folder, ignore_errors=True)
        package = Path(self.get_ext_fullpath(ext.name)).parent
        self.mkpath(str(package))
        for pattern in ("_io.*so", "command", "missing-packages.txt"):
            for stale in package.glob(pattern):
                stale.unlink()

        build(folder, "ON", "cstereo_python")
        try:
            build(folder, "OFF", "cstereo_python_io")
            build(folder, "OFF", "cstereo")
            self.copy_file(str(folder / "bin" / "cstereo"), str(package / "command"))
        except subprocess.CalledProcessError:
            print(
                "cstereo is installed without files and cameras, or its command.", file=sys.stderr
            )
        # pip hides this output, so the package itself names what was missing.
        for file in [*folder.glob("python/cstereo/*.so"), *folder.glob("missing-packages.txt")]:
            self.copy_file(str(file), str(package / file.name))


setup(
    name="cstereo",
    version=re.findall(r"project\(cstereo VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
    description="Real-time stereo depth from census costs and semi-global matching",
    license="MIT",
    python_requires=">=3.6.1",
    install_requires=["numpy>=1.13"],
    extras_require={"bags": ["rosbags>=0.11,<0.12"]},
    entry_points={
        "console_scripts": [
            "cstereo = cstereo._command:main",
            "cstereo-bag = cstereo._bag_command:main",
        ]
    },
    package_dir={"": "apps/python"},
    packages=["cstereo"],
    package_data={"cstereo": ["py.typed", "*.pyi"]},
    ext_modules=[Extension("cstereo._core", sources=[])],
    cmdclass={"build_ext": BuildWithCMake},
    options={"build": {"build_base": "build-wheel"}},  # build/ is CMake's.
)
