"""Other libraries, each set up to do its best."""
