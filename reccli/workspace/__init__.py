"""Carries out the commands."""
