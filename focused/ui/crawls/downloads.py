"""Downloads: every export, the report, and one page as Markdown."""

import shutil
import tempfile
from pathlib import Path
from typing import IO

from flask import request, send_file
from werkzeug import Response

from focused.operations.crawl import CrawlView
from focused.reports.export import FORMATS_OF
from focused.reports.filters import Filters
from focused.reports.page import write_report
from focused.ui.crawls.tabs import blueprint, tab
from focused.ui.site import crawl_named

# The report has inline styles. In a sandbox it runs no script, and has an origin of its own.
REPORT_POLICY = "sandbox allow-popups; default-src 'none'; style-src 'unsafe-inline'; img-src data:"


@blueprint.get("/<name>/export")
def exports(name: str) -> str:
    return tab("export.html", name, formats_of=FORMATS_OF)


@blueprint.get("/<name>/download")
def download(name: str) -> Response:
    what, kind = request.args.get("what", "pages"), request.args.get("format", "csv")
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    try:
        ending = _write(crawl_named(name), what, kind, file)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return send_file(file, "application/octet-stream", as_attachment=True, download_name=f"{name}-{what}.{ending}")


def _write(crawl: CrawlView, what: str, kind: str, file: IO[bytes]) -> str:
    """Returns the file's ending. An export that is a folder comes as a ZIP file."""
    with tempfile.TemporaryDirectory() as scratch:
        crawl.export(what, target := Path(scratch, "export"), kind, Filters())
        if target.is_dir():
            target, kind = Path(shutil.make_archive(str(target), "zip", target)), f"{kind}.zip"
        with target.open("rb") as written:
            shutil.copyfileobj(written, file)
    return kind


@blueprint.get("/<name>/report")
def report(name: str) -> Response:
    path, saving = write_report(crawl_named(name).path).resolve(), bool(request.args.get("download"))
    response = send_file(path, as_attachment=saving, download_name=f"{name}-report.html")
    response.headers["Content-Security-Policy"] = REPORT_POLICY
    return response


@blueprint.get("/<name>/page.md")
def page_markdown(name: str) -> Response:
    text = crawl_named(name).markdown(request.args.get("url", ""))
    return Response(text, mimetype="text/markdown", headers={"Content-Disposition": "attachment; filename=page.md"})
