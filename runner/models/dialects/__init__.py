"""How an agent's request is spoken: as the common `chat` API, or through a provider's own `library`."""
