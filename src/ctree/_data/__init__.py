"""From the containers that users hold to the numbers that the engine reads.

``tables`` and ``frames`` reduce each column of any container to a ``Column``. At fit, ``summary``
counts its values and ``kinds`` decides from that how to read it, which the ``Schema`` records.
``encoding`` then applies the schema, in the same way at fit and at predict.
"""

from ctree._data.encoding import encode
from ctree._data.learning import check_class_count, learn_schema
from ctree._data.outcomes import encode_labels, read_labels, read_targets, read_weights
from ctree._data.schema import Feature, Kind, Level, Schema
from ctree._data.sparse_encoding import encode_sparse
from ctree._data.tables import RawTable, read_row, read_table

__all__ = [
    "Feature",
    "Kind",
    "Level",
    "RawTable",
    "Schema",
    "check_class_count",
    "encode",
    "encode_labels",
    "encode_sparse",
    "learn_schema",
    "read_labels",
    "read_row",
    "read_table",
    "read_targets",
    "read_weights",
]
