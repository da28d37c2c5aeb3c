import subprocess
import sys

from tests.support.needs import ROOT

IMPORT_ALL = """
import importlib, pkgutil, sys
for package in sys.argv[1:]:
    for module in pkgutil.walk_packages(importlib.import_module(f"focused.{package}").__path__, f"focused.{package}."):
        importlib.import_module(module.name)
print(*sys.modules)
"""


def imported_by(*packages):
    done = subprocess.run([sys.executable, "-c", IMPORT_ALL, *packages], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_listing_commands_and_spiders_imports_nothing_heavy():
    heavy = {"sklearn", "scipy", "onnxruntime", "flask", "redis", "playwright", "pyarrow", "babel", "huggingface_hub"}
    assert not imported_by("commands", "spiders") & heavy
