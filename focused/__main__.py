"""The `focused` script: Scrapy's command line with our settings, or with those that `focused init` put here."""

import os
import sys


def main() -> None:
    try:
        from scrapy.cmdline import execute
        from scrapy.utils.conf import closest_scrapy_cfg

        if not closest_scrapy_cfg():
            os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "focused.settings")
        execute()
    except KeyboardInterrupt:  # during the imports, too
        sys.exit(130)


if __name__ == "__main__":
    main()
