"""Reading the web from inside a run. Importing this package loads neither aiohttp nor a parser."""
