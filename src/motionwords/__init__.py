"""Learn to recognise human actions from a few dozen labelled videos, on a CPU."""

__version__ = "0.1.0"
