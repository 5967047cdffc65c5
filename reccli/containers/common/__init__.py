"""The building blocks that containers share: syntaxes, bodies, headers and cassette names."""
