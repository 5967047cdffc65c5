"""Decides which exchange is compared with which."""
