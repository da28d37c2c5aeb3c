"""How likely a search form is to search something on the topic, given that its site is on topic."""

import re

from focused.core.blocks import Heading
from focused.core.document import Document
from focused.documents.forms.features import inputs_of
from focused.documents.forms.finder import SearchForm, queries_a_database
from focused.documents.forms.vocabulary import words_of

SITE_PRIOR = 0.8  # for a form that says nothing of what it searches
HOUSEKEEPING = 0.1
_HALF_EVIDENCE = 1200  # characters of a page's text that count as much as its site does

# What any organisation keeps for running itself, whatever its subject
_HOUSEKEEPING = [
    re.compile(pattern)
    for pattern in (
        r"\b(?:staff|personnel|employees?|colleagues?|faculty (?:directory|members?)|(?:tele)?phone ?(?:book|directory)"
        r"|(?:people|alumni|members?) (?:search|finder|directory)|find (?:people|a person|an expert)"
        r"|our (?:people|team)|mitarbeit\w+|personensuche|annuaire du personnel|empleados|funcionários"
        r"|medewerkers|сотрудник\w+)\b|কর্মকর্তা|職員|教职工|직원",
        r"\b(?:jobs?|vacanc\w+|careers?|stellenangebote|offres d emploi|empleo|vacatures|ваканси\w+)\b|招聘|求人|채용",
        r"\b(?:room booking|book a room|gift ?shop|online shop|merchandise|canteen|cafeteria|parking)\b",
    )
]


def form_relevance(found: SearchForm, page: Document, page_relevance: float, topic: str, is_seed: bool) -> float:
    """A bare form takes after its site. The more its page says, the more that page's own relevance counts."""
    form = found.form
    headline = next((block.text for block in page.blocks[:5] if isinstance(block, Heading)), "")
    labels = " ".join(f"{field.name} {field.label}" for field in inputs_of(form))
    names = (headline, re.split(r" [-|–—:] ", page.title)[0], labels, form.action.split("/", 3)[-1].partition("?")[0])
    words, wanted = " ".join(words_of(" ".join(names))), " ".join(words_of(topic))
    if any(subject.search(words) and not subject.search(wanted) for subject in _HOUSEKEEPING):
        return HOUSEKEEPING
    # A plain box searches the whole site, whichever page shows it.
    evidence = 0 if is_seed or not queries_a_database(form) else len(page.text) / (len(page.text) + _HALF_EVIDENCE)
    return max(page_relevance, evidence * page_relevance + (1 - evidence) * SITE_PRIOR)
