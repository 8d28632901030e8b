"""Label files and data sets, read into records and written from them."""

from motionwords.labels.dataset import Dataset, ReadOptions
from motionwords.labels.formats import FORMATS
from motionwords.labels.grouping import fold_keys
from motionwords.labels.reading import read_dataset

__all__ = ["FORMATS", "Dataset", "ReadOptions", "fold_keys", "read_dataset"]
