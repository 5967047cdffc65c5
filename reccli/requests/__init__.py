"""Whether two requests are the same, which recorded one is nearest, and whether its reply still fits."""
