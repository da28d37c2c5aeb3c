"""What the crawl knows of one site: whether it is on topic, what it has yielded, and where its fetches went."""

from dataclasses import dataclass, field

from focused.documents.forms.finder import SearchForm, queries_a_database
from focused.strategies.deepweb.tree import branches, directory_of, is_index_page, parent_directory

MAX_BRANCHES = 200
MAX_FORMS = 50  # further forms of a site are no finds
MAX_REFERRERS = 8
RELEVANCE_MEMORY = 20  # pages
FULL_LENGTH = 800  # characters, from which a page counts in full
TRIAL_PAGES = 6  # the most that a site gets while it seems off topic


@dataclass(slots=True)
class SiteProfile:
    """A host: the departments and catalogues of one domain differ in topic, and each has its own home page."""

    cues: list[str]  # of the link that led to it
    referrers: list[str] = field(default_factory=list)  # the sites on topic that link to it
    relevance: float = 0.0  # a running mean, in which short pages count for less
    weight: float = 0.0  # of the pages in that mean
    pages: int = 0
    fruitless: int = 0  # pages since the last find
    finds: int = 0
    forms: list[int] = field(default_factory=list)  # keys
    tree: dict[str, int] = field(default_factory=dict)  # fetches by branch
    lists: dict[str, int] = field(default_factory=dict)  # by directory, the most items that one of its pages lists
    paid: list[str] = field(default_factory=list)  # the directories of its finds
    searched: bool = False  # for the pages that point at it

    def add_page(self, url: str, relevance: float, length: int, forms: list[SearchForm]) -> bool:
        """Note a fetched page. True if it is a find: it has a new form that is not just the site's search box."""
        new = [form for form in forms if form.key not in self.forms][: MAX_FORMS - len(self.forms)]
        self.forms += [form.key for form in new]
        # A plain box on the first page is the site's search. One that appears only on a later page is a find.
        is_find = any(self.pages or queries_a_database(form.form) for form in new)
        self.pages += 1
        self.finds += is_find
        self.paid += [directory_of(url)] * is_find
        self.fruitless = 0 if is_find else self.fruitless + 1
        weight = min((length + 1) / FULL_LENGTH, 1)  # menus and bare forms say little of any topic
        self.weight = min(self.weight + weight, RELEVANCE_MEMORY)
        self.relevance += (relevance - self.relevance) * weight / self.weight
        for branch in branches(url):
            if branch in self.tree or len(self.tree) < MAX_BRANCHES:
                self.tree[branch] = self.tree.get(branch, 0) + 1
        return is_find

    def add_referrer(self, referrer: str) -> None:
        if referrer not in self.referrers and len(self.referrers) < MAX_REFERRERS:
            self.referrers.append(referrer)

    def add_list(self, url: str, links: list[str]) -> None:
        """Note how many items of its own directory a fetched page lists, given its links within the site."""
        directory = directory_of(url)
        size = sum(parent_directory(link) == directory for link in links)
        if directory in self.tree and (size > 1 or is_index_page(url)):
            self.lists[directory] = max(self.lists.get(directory, 1), size)

    def cues_of(self, url: str) -> list[str]:
        """A cue for a directory that had a find, so that the ranker can learn whether forms stand together."""
        return ["tree:paid"] if directory_of(url) in self.paid else []
