"""Stored features as the blocks that models read."""

import threading

from howsaid.arrays import Array, Blocks

_CACHE_BYTES = 3 << 29


def cached(blocks: Blocks, *, shared_by: int = 1) -> Blocks:
    """Keep the blocks read last, up to a size. Safe for threads, which a store's reads are not."""
    kept: dict[str, Array] = {}
    lock = threading.Lock()

    def read(name: str) -> Array:
        with lock:
            kept[name] = kept.pop(name) if name in kept else blocks(name)
            while (
                len(kept) > 1
                and sum(block.nbytes for block in kept.values()) > _CACHE_BYTES / shared_by
            ):
                del kept[next(iter(kept))]
            return kept[name]

    return read
