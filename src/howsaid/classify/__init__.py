"""SVMs, their fusion, and when to trust them."""
