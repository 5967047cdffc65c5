"""Evidence of which recordings tests use, and of what they send.

There are three kinds, a folder each: the project's `source`, pytest's `collection` of tests, and traces of `runs`. The
last two come from the `probe`, which `watch` puts into the tests' own Python.
"""
