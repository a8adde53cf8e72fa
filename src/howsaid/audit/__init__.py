"""Probes of what a subject owes to words and to tone."""
