"""Evidence of a page's country in its declared locale tags, such as bn-BD."""

import re
from collections.abc import Sequence

from focused.documents.countries.domains import is_country
from focused.documents.countries.evidence import Evidence

DECLARED = 2.0
MAX_TAGS = 10

# These weigh less, since they are the defaults of publishing systems all over the world.
_DEFAULTS = {("en", "US"): 0.5, ("en", "GB"): 1.0, ("es", "ES"): 1.0, ("ar", "AR"): 0.0, ("ar", "SA"): 1.0}
_LOCALE = re.compile(r"(?i)([a-z]{2,3})(?:[-_][a-z]{4})?[-_]([a-z]{2})(?![a-z])")  # bn-BD, zh_Hant_TW


def tag_evidence(tags: Sequence[str]) -> list[Evidence]:
    evidence = []
    for tag in tags[:MAX_TAGS]:
        if locale := _LOCALE.match(tag):
            country = locale[2].upper().replace("UK", "GB")
            weight = _DEFAULTS.get((locale[1].lower(), country), DECLARED)
            if weight and is_country(country):
                evidence.append(Evidence("tag", country, weight, locale[0]))
    return evidence
