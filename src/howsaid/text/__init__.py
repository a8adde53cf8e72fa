"""Parses and test suites."""
