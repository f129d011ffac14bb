"""The background process that finishes an index which a hook had no time to build."""

import json
import sys
from contextlib import closing

from ..store.location import Layer
from .index import Index

if __name__ == "__main__":
    root, path, packed_layers = sys.argv[1:]
    layers = [Layer(*fields) for fields in json.loads(packed_layers)]
    with closing(Index(root, layers=layers, path=path)) as index:
        index.read(lambda catalog: None)
