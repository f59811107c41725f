"""``count`` on a Dask cluster.

Each part of the corpus is counted by the same core and split into shards by each term's first word.
Each shard is then added up over the parts and pruned on some worker, so only the terms that are
kept ever come together.
"""

from .counting import count

__all__ = ["count"]
