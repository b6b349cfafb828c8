"""Stored secrets on their way into a page, and out of everything else."""

import html
import json
import re
from collections.abc import Mapping
from urllib.parse import quote, quote_plus

from tabhand_core.failure import Failure
from tabhand_core.permissions.origins import any_port_of
from tabhand_core.protocol.sites import SecretName

NAME = re.compile(r"[\w.-]{1,64}")
PLACEHOLDER = re.compile(rf"\{{\{{secret:({NAME.pattern})\}}\}}")
SHORTEST, LONGEST = 4, 4096  # a shorter one would be found, and scrubbed, all over ordinary text


def check_secret(name: str, value: str) -> None:
    if not NAME.fullmatch(name):
        raise Failure("bad_secret", "A secret's name is up to 64 letters, digits, dots, hyphens or underscores.")
    if not SHORTEST <= len(value.strip()) <= LONGEST:
        raise Failure("bad_secret", f"A secret has {SHORTEST} to {LONGEST} characters.")


class SecretValues:
    def __init__(self, values: Mapping[SecretName, str]) -> None:
        self._values = values
        self._names = {form: secret.name for secret, value in values.items() for form in _forms(value)}
        self._pattern = re.compile("|".join(map(re.escape, sorted(self._names, key=len, reverse=True))))

    def scrub(self, text: str) -> str:
        if not self._names:
            return text
        return self._pattern.sub(lambda found: _placeholder(self._names[found[0]]), text)

    def placeholders(self) -> list[str]:
        return [_placeholder(secret.name) for secret in self._values]

    def of_site(self, origin: str) -> dict[str, str]:
        """By name."""
        sites = any_port_of(origin), origin
        return {secret.name: value for site in sites for secret, value in self._values.items() if secret.site == site}

    def fill(self, text: str, origin: str) -> str:
        here = self.of_site(origin)

        def value_of(found: re.Match[str]) -> str:
            if found[1] in here:
                return here[found[1]]
            known = f"It has: {', '.join(here)}." if here else "It has none."
            remedy = f"The user can store one with `tabhand secret set {found[1]} --site {origin}`."
            raise Failure("not_allowed", f"{origin} has no secret named {found[1]}. {known} {remedy}")

        return PLACEHOLDER.sub(value_of, text)


def _placeholder(name: str) -> str:
    return f"{{{{secret:{name}}}}}"


def _forms(value: str) -> set[str]:
    """As it is, and as pages, URLs and JSON commonly write it."""
    in_json = (json.dumps(value, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False))
    in_urls = (encode(value, safe=safe) for encode in (quote, quote_plus) for safe in ("", "*", "!'()*", "/:@&=+$,;"))
    return {value, " ".join(value.split()), html.escape(value), html.escape(value, quote=False), *in_json, *in_urls}
