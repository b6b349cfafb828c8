"""Withholds credentials that are known by their name or their form, in URLs and in logged text."""

import re

WITHHELD = "•••"
_NAMES = (
    r"pass(?:word|wd|code|phrase)?|pwd?|secret|token|(?:api|access|private|secret)[_-]?key|authorization|credential"
    r"|session[_-]?id|j?sessid|cookie|signature|jwt|otp|cvc|cvv"
)
_URL_NAMES = rf"[\w.%\[\]-]{{0,40}}(?:{_NAMES})s?(?:\]|%5D)?|auth|code|key|pin|session|sid|sig|ticket|SAMLResponse"
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(://)[^\s/?#@]{1,500}(?=@)",
        rf"([?&#;](?:{_URL_NAMES})=)[^\s&#\"']+",
        r"\b((?:Bearer|Basic) )(?=[a-z]*[\d_.~+/=-]|(?-i:.[a-z]*[A-Z]))[\w.~+/=-]{8,}",
        rf"((?:(?<![a-z])|(?-i:(?=[A-Z])))(?:{_NAMES})\\?[\"']?\s?[:=]\s?(\\?[\"']))(?:(?!\2).){{1,4000}}",
        rf"((?:(?<![a-z])|(?-i:(?=[A-Z])))(?:{_NAMES})\s?[:=]\s?)(?!Bearer |Basic |\\?[\"'])[^\s,;&}}\"']+",
        r"()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    )
]


def without_credentials(text: str) -> str:
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\1{WITHHELD}", text)
    return text
