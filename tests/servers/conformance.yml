# The client scenarios that are expected to fail. docs/servers.md gives the reasons.
client:
  - auth/basic-cimd
  - auth/2025-03-26-oauth-metadata-backcompat
  - auth/client-credentials-jwt
  - auth/client-credentials-basic
  - auth/cross-app-access-complete-flow
