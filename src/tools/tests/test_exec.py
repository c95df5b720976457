"""Unmodified programs on the driver, through `caprock exec`."""

import ctypes
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from conftest import all_targets, run

LAVAPIPE = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"), None)
DEVICES = [name for name in all_targets() if not name.startswith("visa")]
SIZE = 600


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {missing}")


def execute(target, *program, **variables):
    return run("exec", "-t", target, "--", *program, **variables)


def test_words_and_status_pass_through():
    words = ["[a,b]", "", "--", "-t", "$HOME two"]
    result = execute("nir", "sh", "-c", 'printf "%s|" "$CAPROCK_TARGET" "$@"; exit 7', "sh", *words,
                     status=7)
    assert result.out == "|".join(["nir", *words, ""])


@pytest.mark.parametrize("arguments, message", [
    (["-t", "voodoo", "--", "true"], "voodoo"),
    (["--", "true"], "-t names the target"),
    (["-t", "nir", "--", "./absent"], "cannot run './absent'"),
    (["-t", "nir"], "PROGRAM"),
])
def test_bad_usage_is_named(arguments, message):
    assert message in run("exec", *arguments, status=2).err


@needs("vulkaninfo")
def test_vulkaninfo_lists_a_cpu_device_for_each_target():
    out = execute("nir", "env", "-u", "CAPROCK_TARGET", "-u", "DISPLAY", "vulkaninfo").out
    assert sorted(re.findall(r"deviceName += Caprock (\w+):", out)) == sorted(DEVICES)
    assert set(re.findall(r"deviceType += (\w+)", out)) == {"PHYSICAL_DEVICE_TYPE_CPU"}


@needs("vulkaninfo")
def test_an_unknown_device_is_named():
    result = execute("nir", "env", "CAPROCK_TARGET=voodoo", "vulkaninfo", "--summary", status=1)
    assert f"there is no device 'voodoo'; the devices are {DEVICES[0]}" in result.err


class Screen:
    """An X server with a window that never repaints itself, and so keeps a program's last frame."""

    def __init__(self):
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", f"{SIZE}x{SIZE}x24"],
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.name = f":{self.server.stdout.readline().strip()}"
        self.x = ctypes.CDLL("libX11.so.6")
        self.x.XOpenDisplay.restype = self.x.XGetImage.restype = ctypes.c_void_p
        self.display = ctypes.c_void_p(self.x.XOpenDisplay(self.name.encode()))
        self.root = ctypes.c_ulong(self.x.XDefaultRootWindow(self.display))
        nothing = [ctypes.c_ulong(0)] * 6
        window = self.x.XCreateWindow(self.display, self.root, 0, 0, SIZE, SIZE, *nothing)
        self.x.XMapWindow(self.display, ctypes.c_ulong(window))
        self.x.XSync(self.display, 0)

    def pixels(self):
        """Blue, green, red and a spare byte."""
        every_plane, z_pixmap, offset_of_data = ctypes.c_ulong(0xffffff), 2, 16
        image = self.x.XGetImage(self.display, self.root, 0, 0, SIZE, SIZE, every_plane, z_pixmap)
        data = ctypes.c_void_p.from_address(image + offset_of_data).value
        return ctypes.string_at(data, 4 * SIZE * SIZE)

    def close(self):
        self.x.XCloseDisplay(self.display)
        self.server.terminate()
        self.server.wait()


@pytest.fixture
def screen():
    made = Screen()
    yield made
    made.close()


def cube(screen, target, *environment):
    """What it printed, and its third frame."""
    result = execute(target, "env", *environment, "vkcube", "--validate", "--c", "3",
                     DISPLAY=screen.name, XDG_RUNTIME_DIR=os.getcwd())
    return result.out + result.err, screen.pixels()


@pytest.fixture(scope="module")
def lavapipe_cube():
    if not LAVAPIPE:
        pytest.skip("lavapipe is not installed")
    made = Screen()
    try:
        printed, picture = cube(made, "nir", f"VK_DRIVER_FILES={LAVAPIPE}")
    finally:
        made.close()
    assert "llvmpipe" in printed and len(set(picture)) > 100
    return picture


@needs("Xvfb", "vkcube")
@pytest.mark.parametrize("device", [name for name in ("tgl", "sm75", "cypress") if name in DEVICES])
def test_vkcube_looks_as_on_lavapipe(screen, lavapipe_cube, device):
    printed, picture = cube(screen, device)
    assert re.fullmatch(f"Selected GPU 0: Caprock {device}: .*\n", printed)
    # At a few pixels, rounding picks the other of two nearest texels.
    assert sum(abs(a - b) > 1 for a, b in zip(picture, lavapipe_cube)) <= 3 * 16


@needs("Xvfb", "vkcube")
@pytest.mark.skipif("tgl" not in DEVICES, reason="brw is not built")
def test_debug_variables_work_in_the_driver(screen):
    printed, _ = cube(screen, "tgl", "INTEL_DEBUG=fs", "NIR_DEBUG=print_vs")
    assert "// caprock nir" in printed and "fragment-2" in printed and "send" in printed


@needs("Xvfb", "glxinfo")
def test_opengl_in_a_window(screen):
    out = execute(DEVICES[0], "glxinfo", DISPLAY=screen.name).out
    assert f"OpenGL renderer string: zink (Caprock {DEVICES[0]}:" in out
    assert "OpenGL core profile version string: 3.3" in out and "GL_ARB_compute_shader" in out
