"""One module a format. A file is read by the first here that recognises it."""

from motionwords.labels.formats import folder, table

FORMATS = {module.FORMAT.name: module.FORMAT for module in (folder, table)}
