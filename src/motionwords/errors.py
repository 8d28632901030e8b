"""The error types. A message is one line for a user: the file, the cause and what to do."""


class MotionwordsError(Exception):
    """An input cannot be used. The command prints the message and exits with 1."""


class VideoError(MotionwordsError):
    """A video cannot be used."""


class LabelError(MotionwordsError):
    """A label file or a data set cannot be used."""


class ModelError(MotionwordsError):
    """A model cannot be read, or cannot do what was asked of it."""


class OutputError(MotionwordsError):
    """A result cannot be written where it was asked for."""


class ClusterError(MotionwordsError):
    """A Dask cluster cannot do the work."""


class SettingError(MotionwordsError, ValueError):
    """The call itself is wrong. The command exits with 2."""


class MotionwordsWarning(UserWarning):
    """The work went on, but something in the input deserves a look."""
