"""A model of the ESP32-C3's flash cache. Only the geometry is the chip's: the rest is assumed."""

SIZE_BYTES, WAYS, LINE_BYTES = 16 * 1024, 8, 32
LINES = SIZE_BYTES // LINE_BYTES
_SETS = LINES // WAYS
_EMPTY = -1


class FlashCache:
    """Starts empty, prefetches nothing, and replaces the least recently used line of a set."""

    def __init__(self) -> None:
        self._sets = [[_EMPTY] * WAYS for _ in range(_SETS)]  # the most recently used first

    def fetch(self, start: int, end: int) -> int:
        """Reads the bytes from `start` up to `end`, and returns how many lines were missing."""
        misses, line = 0, start // LINE_BYTES
        # This runs for every block, and building a range would cost more than a hit does.
        while line * LINE_BYTES < end:
            ways = self._sets[line % _SETS]
            if ways[0] != line:
                if line in ways:
                    ways.remove(line)
                else:
                    ways.pop()
                    misses += 1
                ways.insert(0, line)
            line += 1
        return misses
