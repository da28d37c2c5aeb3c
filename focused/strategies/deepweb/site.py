"""What the crawl knows of one site: whether it is on topic, what it has paid, and where its fetches went."""

from dataclasses import dataclass, field
from functools import lru_cache

from focused.forms.finder import SearchForm, queries_a_database

TREE_DEPTH = 3  # levels of directories that are told apart
MAX_BRANCHES = 200
MAX_FORMS = 50  # a site with more has had its due
RELEVANCE_MEMORY = 10  # pages


@dataclass(slots=True)
class Site:
    """A host: the departments and catalogues of one domain differ in topic, and each has its own home page."""

    cues: list[str]  # of the link that led to it
    verdict: float = 0.0  # the better relevance of its home page and the page that it was entered by
    relevance: float = 0.0  # that, and then a running mean
    pages: int = 0
    fruitless: int = 0  # pages since the last find
    finds: int = 0
    forms: list[int] = field(default_factory=list)  # keys
    tree: dict[str, int] = field(default_factory=dict)  # fetches by branch
    searched: bool = False  # for the pages that point at it

    def add_page(self, url: str, relevance: float, forms: list[SearchForm]) -> bool:
        """Note a fetched page. True if it is a find: it has a new form that is not just the site's search box."""
        new = [form for form in forms if form.key not in self.forms][: MAX_FORMS - len(self.forms)]
        self.forms += [form.key for form in new]
        # A plain box on the first page will be on all of them; one that stands only deeper in searches something else.
        is_find = any(self.pages or queries_a_database(form.form) for form in new)
        self.pages += 1
        self.finds += is_find
        self.fruitless = 0 if is_find else self.fruitless + 1
        if self.pages <= 2:
            self.relevance = self.verdict = max(self.verdict, relevance)
        else:  # menus and bare forms say little of any topic, so they cannot overturn a clear verdict
            self.relevance += (max(relevance, self.verdict / 2) - self.relevance) / min(self.pages, RELEVANCE_MEMORY)
        for branch in branches(url):
            if branch in self.tree or len(self.tree) < MAX_BRANCHES:
                self.tree[branch] = self.tree.get(branch, 0) + 1
        return is_find


@lru_cache(maxsize=5000)
def branches(url: str) -> tuple[str, ...]:
    """A URL's way down the link tree: its directories, then its page, which all its queries share."""
    path, _, query = url.split("/", 3)[3].partition("?")
    *folders, name = path.split("/")
    # `/news` is the door of `/news/`, while `/news.html` is one of the root's own pages.
    if name and "." not in name and not folders:
        folders = [name]
    way = ["/".join(folders[: level + 1])[:100] + "/" for level in range(min(len(folders), TREE_DEPTH))] or ["/"]
    return (*way, f"{path[-100:]}?") if query else tuple(way)
