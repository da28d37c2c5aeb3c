"""Each indexed page's host, country, type and day, in memory: filtering and counting 100,000 matches takes 1 ms."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from focused.reports.filters import Filters, Groups, type_name
from focused.search.results import Facets, facet_filters

Ids = NDArray[np.int64]


class Column:
    """A dictionary-encoded column, indexed by page id. Code 0 marks an id that has no page."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.of_page: Ids = np.zeros(1, np.int64)

    def extend(self, ids: Sequence[int], values: Sequence[str]) -> None:
        self.of_page = np.pad(self.of_page, (0, ids[-1] + 1 - len(self.of_page)))
        self.of_page[list(ids)] = [self.numbers.setdefault(value, len(self.numbers) + 1) for value in values]

    def where(self, ids: Ids, admits: Callable[[str], bool]) -> Ids:
        admitted = np.array([False, *map(admits, self.numbers)])
        return np.compress(admitted[self.of_page[ids]], ids)

    def count(self, ids: Ids) -> Counter[str]:
        counts = np.bincount(self.of_page[ids], minlength=len(self.numbers) + 1)[1:].tolist()
        return Counter({value: count for value, count in zip(self.numbers, counts, strict=True) if count})


class Catalogue:
    def __init__(self, changes: int) -> None:
        self.changes = changes  # the index's change counter; once that moves on, the catalogue is stale
        self.hosts, self.countries, self.types, self.days = Column(), Column(), Column(), Column()
        self.keys: Ids = np.zeros(1, np.int64)  # of each page's URL
        self.size = 0

    def extend(self, db: sqlite3.Connection) -> None:
        """Loads the pages that were indexed since the last call."""
        query = "SELECT id, key, host, country, type, day FROM pages WHERE id >= ? ORDER BY id"
        if rows := db.execute(query, (len(self.hosts.of_page),)).fetchall():
            ids, keys, hosts, countries, types, days = zip(*rows, strict=True)
            self.keys = np.pad(self.keys, (0, ids[-1] + 1 - len(self.keys)))
            self.keys[list(ids)] = keys
            self.hosts.extend(ids, hosts)
            self.countries.extend(ids, countries)
            self.types.extend(ids, types)
            self.days.extend(ids, days)
            self.size += len(rows)

    def present(self, ids: Ids) -> Ids:
        """The ids whose page has not been replaced or removed."""
        ids = ids[ids < len(self.hosts.of_page)]
        return ids[self.hosts.of_page[ids] > 0]

    def filter(self, ids: Ids, filters: Filters, groups: Groups) -> Ids:
        if filters.country:
            ids = self.countries.where(ids, filters.admits_country)
        if filters.type:
            ids = self.types.where(ids, filters.admits_type)
        if filters.site or filters.source:
            ids = self.hosts.where(ids, lambda host: filters.admits_host(host, groups))
        if filters.since or filters.until:
            ids = self.days.where(ids, filters.admits_day)
        return ids

    def facets(self, by_host: Ids, by_country: Ids, by_type: Ids) -> Facets:
        types: Counter[str] = Counter()
        for content_type, count in self.types.count(by_type).items():
            types[type_name(content_type)] += count
        return Facets(self.hosts.count(by_host), self.countries.count(by_country), types)


class Counts:
    """Sums a query's matches over several indexes. A page that several crawls kept counts once."""

    def __init__(self, filters: Filters, groups: Groups) -> None:
        self.facets, self.total = Facets(), 0
        self._filters, self._groups = filters, groups
        self._counted: dict[Filters, Ids] = {each: np.zeros(0, np.int64) for each in (filters, *facet_filters(filters))}

    def add(self, catalogue: Catalogue, matched: Ids) -> Ids:
        """Counts one index's matches, and returns those that pass the filters."""
        passed = {each: catalogue.filter(matched, each, self._groups) for each in self._counted}
        new = {each: ids[~np.isin(catalogue.keys[ids], self._counted[each])] for each, ids in passed.items()}
        self._counted = {each: np.append(keys, catalogue.keys[new[each]]) for each, keys in self._counted.items()}
        self.facets.update(catalogue.facets(*(new[each] for each in facet_filters(self._filters))))
        self.total += len(new[self._filters])
        return passed[self._filters]
