"""Signing in to a server. A request never opens a page by itself: it fails, and whoever made it asks the user."""

import httpx2
from mcp.client.oauth import FileOAuthStore, OAuthApp, RegisteredClient
from mcp.client.oauth import ServerSettings as OAuthSettings

from tabhand_host.mcp.settings import Address, Server, ServerSettings

# Providers that want an application registered by hand also want its exact redirect URI.
REGISTERED_REDIRECT = "http://127.0.0.1:47613/{issuer_hash}/callback"


async def auth_for(settings: ServerSettings, server: Server, address: Address) -> httpx2.Auth | None:
    if "authorization" in map(str.lower, address.headers):
        return None
    store = FileOAuthStore(settings.token_folder(server), encryption_key=address.token_key)
    auth = OAuthApp("Tabhand", store=store).auth(address.url, user_id="local")
    if not address.client_id:
        return auth
    if not address.issuer:  # kept from now on, so that the server cannot send the secret elsewhere later
        address = address.model_copy(update={"issuer": (await auth.discover()).authorization_server.issuer})
        await settings.save_address(server, address)
    client = RegisteredClient(
        issuer=address.issuer, client_id=address.client_id, client_secret=address.client_secret or None
    )
    own = {address.url: OAuthSettings(client=client, redirect_uri=REGISTERED_REDIRECT)}
    return OAuthApp("Tabhand", store=store, server_settings=own).auth(address.url, user_id="local")
