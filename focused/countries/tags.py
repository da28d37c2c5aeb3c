"""What a page's declared language and region tags say of its country."""

import re
from collections.abc import Iterable

from focused.countries.domains import is_country
from focused.countries.evidence import Evidence

DECLARED = 2.0
MAX_TAGS = 10

# Publishing systems all over the world ship with these.
_DEFAULTS = {("en", "US"): 0.5, ("en", "GB"): 1.0, ("es", "ES"): 1.0, ("ar", "AR"): 0.0, ("ar", "SA"): 1.0}
_LOCALE = re.compile(r"(?i)([a-z]{2,3})(?:[-_][a-z]{4})?[-_]([a-z]{2})(?![a-z])")  # bn-BD, zh_Hant_TW
_REGION = re.compile(r"([A-Z]{2})(-[A-Z0-9]{1,3})?")  # geo.region: BD, BD-13, US-CA


def tag_evidence(tags: Iterable[str]) -> list[Evidence]:
    evidence = []
    for tag in list(tags)[:MAX_TAGS]:
        if (region := _REGION.fullmatch(tag)) and is_country(region[1]):
            evidence.append(Evidence("tag", region[1], DECLARED, tag))
        elif locale := _LOCALE.match(tag):
            country = locale[2].upper().replace("UK", "GB")
            weight = _DEFAULTS.get((locale[1].lower(), country), DECLARED)
            if weight and is_country(country):
                evidence.append(Evidence("tag", country, weight, locale[0]))
    return evidence
