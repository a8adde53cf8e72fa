"""From what users have on disk to clip sets."""
