"""Whole tasks, through the real recorders."""
