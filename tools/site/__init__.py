"""Build the static site and the slides. `python -m tools.site` writes them to build/site."""
