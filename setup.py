"""Places the top-level `data/` and `models/` inside the package, for wheels and for scrapyd's eggs.

An editable install reads them where they stand: see `focused/core/resources.py`.
"""

from setuptools import find_packages, setup

BUNDLED = {"focused.data": "data", "focused.models": "models"}

setup(
    packages=[*find_packages(include=["focused", "focused.*"]), *BUNDLED],
    package_dir=BUNDLED,
    package_data={
        "": ["py.typed", "*.lua", "*.js", "*.css", "*.html", "templates/**/*", "static/**/*"],
        **{package: ["**/*"] for package in BUNDLED},
    },
    include_package_data=False,
)
