"""Sets Fairlab up if need be, then runs it: `run.py demo`, `run.py test`, or any other fairlab command.

Needs only the standard library of Python 3.8 or later. The environment itself is Python 3.11, in .venv.
"""

from __future__ import annotations

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT, BOOTSTRAP = ROOT / ".venv", ROOT / ".bootstrap"
UV = "uv==0.14.0"

# Alternatives are separated by |, since Ubuntu 24.04 and Debian 13 renamed some.
LIBRARIES = """
    ca-certificates fonts-dejavu-core libasound2t64|libasound2 libdbus-1-3 libegl1 libfontconfig1 libgl1 libgl1-mesa-dri
    libglib2.0-0t64|libglib2.0-0 libglu1-mesa libjack-jackd2-0|libjack0 libusb-1.0-0 libx11-xcb1 libxcb-icccm4
    libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xinerama0 libxi6
    libxinerama1 libxkbcommon-x11-0 libxxf86vm1
"""
TEST_TOOLS = "x11-xkb-utils xauth xdotool xvfb"


def program(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if os.name == "nt" else environment / "bin" / name


def step(doing: str, *command: str | Path) -> None:
    print(f"== {doing}", flush=True)
    if code := subprocess.run([str(part) for part in command], cwd=ROOT).returncode:
        sys.exit(f"{doing} failed with exit code {code}. Mend what the lines above name, and run this again.")


def install_system_packages(testing: bool) -> None:
    if not shutil.which("apt-get") or not shutil.which("dpkg-query"):
        return
    wanted = LIBRARIES.split() + TEST_TOOLS.split() * testing
    if not importlib.util.find_spec("ensurepip"):
        wanted.append("python{}.{}-venv".format(*sys.version_info))
    listing = subprocess.check_output(["dpkg-query", "-W", "-f", "${db:Status-Status} ${Package}\n"], text=True)
    installed = {line.split()[1] for line in listing.splitlines() if line.startswith("installed ")}
    missing = [choices for choices in wanted if installed.isdisjoint(choices.split("|"))]
    if not missing:
        return
    if os.geteuid() and not shutil.which("sudo"):
        sys.exit(f"Ask an administrator to run this, then try again:\n  apt-get satisfy '{', '.join(missing)}'")
    apt = [*["sudo"] * bool(os.geteuid()), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    step("Updating the list of system packages", *apt, "update")
    step("Installing system libraries", *apt, "satisfy", "-y", "--no-install-recommends", *missing)


def install_environment(testing: bool) -> None:
    pins = ROOT / "requirements.txt"
    wanted = hashlib.sha256(pins.read_bytes() + (ROOT / "setup.cfg").read_bytes() + bytes(ROOT)).hexdigest()
    stamp, python = ENVIRONMENT / ("ready-to-test" if testing else "ready"), program(ENVIRONMENT, "python")
    if stamp.exists() and stamp.read_text() == wanted and python.exists():
        return
    # uv installs quickly, and fetches Python 3.11 on a computer that has another.
    uv = program(BOOTSTRAP, "uv")
    if not uv.exists():
        step("Making room for the installer", sys.executable, "-m", "venv", "--clear", BOOTSTRAP)
        step("Fetching the installer", program(BOOTSTRAP, "python"), "-m", "pip", "install", "--quiet", UV)
    base = sys.executable if sys.version_info[:2] == (3, 11) else "3.11"
    if not python.exists():
        step("Making the environment", uv, "venv", "--clear", "--python", base, ENVIRONMENT)
    install = ("pip", "install", "--python", python, "--compile-bytecode", "--constraint", pins.name)
    step("Installing Fairlab", uv, *install, "--editable", ".[test]" if testing else ".")
    step("Compiling the models, once", program(ENVIRONMENT, "fairlab"), "compile")
    stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["test"]
    install_system_packages(testing)
    install_environment(testing)
    if not testing:
        return subprocess.run([str(program(ENVIRONMENT, "fairlab")), *arguments]).returncode
    step("Linting", program(ENVIRONMENT, "ruff"), "check")
    step("Checking the format", program(ENVIRONMENT, "ruff"), "format", "--check")
    step("Checking the imports", program(ENVIRONMENT, "lint-imports"))
    step("Checking the types", program(ENVIRONMENT, "mypy"))
    step("Testing", program(ENVIRONMENT, "pytest"), "-q", "-n", "2", "--dist", "worksteal", *arguments[1:])
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
