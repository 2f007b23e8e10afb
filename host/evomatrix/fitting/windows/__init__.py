"""Choose a window and its features for recordings. Start at `recordings.py`."""
