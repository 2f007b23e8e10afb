"""Fit the kinds that compare strings. docs/strings.md explains them."""
