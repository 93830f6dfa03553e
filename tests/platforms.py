"""Check that both quick starts find a wheel of everything on lecturers' machines.

Run ``python -m tests.platforms`` after changing a dependency. It needs the package index.
"""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
QUICK_START = PROJECT["dependencies"] + EXTRAS["fast"] + EXTRAS["parquet"] + EXTRAS["pretrained"]
LINUX_TAGS = [f"manylinux_2_{glibc}_aarch64" for glibc in range(17, 32)] + ["manylinux2014_aarch64"]
# Each has its sys_platform, platform_machine and platform_release, and the wheels that it takes.
MACHINES = {
    "Windows": ("win32", "AMD64", "11", ["win_amd64"]),
    "ARM Linux": ("linux", "aarch64", "6.1.21-v8+", LINUX_TAGS),
    "Apple macOS 14": ("darwin", "arm64", "23.6.0", ["macosx_14_0_arm64"]),
    "Apple macOS 13": ("darwin", "arm64", "22.6.0", ["macosx_13_0_arm64"]),
    "Apple macOS 12": ("darwin", "arm64", "21.6.0", ["macosx_12_0_arm64"]),
    "Intel macOS 15": ("darwin", "x86_64", "24.6.0", ["macosx_15_0_x86_64"]),
    "Intel macOS 13": ("darwin", "x86_64", "22.6.0", ["macosx_13_0_x86_64"]),
    "Intel macOS 12": ("darwin", "x86_64", "21.6.0", ["macosx_12_0_x86_64"]),
}


def wanted(machine, python):
    """pip would evaluate the markers for this computer, whatever its --platform."""
    names = "sys_platform", "platform_machine", "platform_release", "python_version"
    there = dict(zip(names, [*MACHINES[machine][:3], python], strict=True))
    every = map(Requirement, QUICK_START)
    return {
        one.name: one.specifier for one in every if not one.marker or one.marker.evaluate(there)
    }


def resolves(machine, python, folder, *options):
    command = [sys.executable, "-m", "pip", "download", "-q", "--only-binary=:all:", "-d", folder]
    command += [
        f"--python-version={python}",
        *(f"--platform={tag}" for tag in MACHINES[machine][3]),
    ]
    command += [f"{name}{versions}" for name, versions in wanted(machine, python).items()]
    return subprocess.run([*command, *options]).returncode == 0


if __name__ == "__main__":
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        for python in sys.argv[1:] or ["3.11", "3.12", "3.13", "3.14"]:
            for machine in MACHINES:
                # The pins are within the floors, so what resolves with them resolves without.
                found = resolves(machine, python, folder, "-c", ROOT / "constraints.txt")
                print(f"{machine}, Python {python}: {'ok' if found else 'FAILED'}", flush=True)
                failed |= not found
    sys.exit(failed)
