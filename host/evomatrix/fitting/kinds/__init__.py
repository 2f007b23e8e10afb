"""Fit the kinds that the PC can fit better than their own rule learns. `fit.py` lists them."""
