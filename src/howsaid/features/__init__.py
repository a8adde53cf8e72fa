"""Per-clip extractors, and the one runner that fills the store from them."""
