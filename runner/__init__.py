"""One run: a spec goes in, a result comes out. Knows neither Matrix nor SQL."""
