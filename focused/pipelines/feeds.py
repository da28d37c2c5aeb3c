"""A CSV feed that has the columns of every kind of item."""

import json
from tempfile import TemporaryFile
from typing import Any

from itemadapter import ItemAdapter
from scrapy.exporters import CsvItemExporter


class CompleteCsvExporter(CsvItemExporter):
    """Scrapy's takes its columns from the first item. This one holds the rows back until it has seen them all."""

    def start_exporting(self) -> None:
        self._columns: dict[str, None] = {}
        self._rows = TemporaryFile("w+", encoding="ascii")  # noqa: SIM115

    def export_item(self, item: Any) -> None:
        if self.fields_to_export:  # the user has chosen the columns
            super().export_item(item)
            return
        row = dict(self.get_serialized_fields(item))
        self._columns |= dict.fromkeys([*ItemAdapter(item).field_names(), *row])
        print(json.dumps(row, default=str), file=self._rows)

    def finish_exporting(self) -> None:
        with self._rows as rows:
            rows.seek(0)
            self.fields_to_export = self.fields_to_export or list(self._columns)
            for row in rows:
                super().export_item(json.loads(row))
        super().finish_exporting()
