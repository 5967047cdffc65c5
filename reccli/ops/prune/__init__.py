"""`prune`: a verdict for each recording. Only complete evidence makes one unused; any doubt makes it unknown."""
