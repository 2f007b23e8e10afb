"""What `tools/benchmark.py` runs: the tables in `parts`, beside the `peers`."""
