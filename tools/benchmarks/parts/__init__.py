"""A file for each table in the docs, whose `run(bench)` gives the rows. Its name is the part's."""
