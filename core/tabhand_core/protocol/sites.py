"""What the user has allowed, and the secrets and private regions of each site."""

from typing import Literal

from tabhand_core.protocol.base import Method, Nothing, Role, Wire

Level = Literal["read", "act", "script"]


class Grant(Wire):
    kind: Literal[
        "site", "deny", "control", "carry", "links", "tool", "files"
    ]  # "links" lasts one run, and is never stored
    subject: str = ""  # an origin (its port may be `*`), or a server
    detail: str = ""  # the level, the control's name, the source of carried data, or the tool
    session: str = ""  # empty if it outlasts the session
    profile: str = ""  # empty if it holds in every browser profile


class GrantEntry(Wire):
    id: str
    grant: Grant


class Grants(Wire):
    grants: list[GrantEntry]


class GrantId(Wire):
    id: str


LIST_GRANTS = Method("grants.list", Nothing, Grants, Role.PANEL)
# From the settings: a `site` or `deny` rule, or `files` to turn `file:` pages on.
ADD_GRANT = Method("grants.add", Grant, Grants, Role.PANEL)
REVOKE_GRANT = Method("grants.revoke", GrantId, Grants, Role.PANEL)


class SecretName(Wire):
    name: str
    site: str


class NewSecret(SecretName):
    value: str


class SecretNames(Wire):
    secrets: list[SecretName]


LIST_SECRETS = Method("secrets.list", Nothing, SecretNames, Role.PANEL)
SET_SECRET = Method("secrets.set", NewSecret, SecretNames, Role.PANEL)
REMOVE_SECRET = Method("secrets.remove", SecretName, SecretNames, Role.PANEL)


class PrivateSelectors(Wire):
    """CSS selectors that the user marks as sensitive on one site. None removes the entry."""

    site: str
    selectors: list[str]


class PrivateSelectorList(Wire):
    sites: list[PrivateSelectors]


LIST_PRIVATE = Method("private.list", Nothing, PrivateSelectorList, Role.PANEL | Role.BROWSER)
ADD_PRIVATE = Method("private.add", PrivateSelectors, PrivateSelectorList, Role.PANEL)  # keeps those that it has
SET_PRIVATE = Method("private.set", PrivateSelectors, PrivateSelectorList, Role.PANEL)
