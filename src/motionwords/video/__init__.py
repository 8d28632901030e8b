"""Files, folders of stills and streams, read as the frames that a player shows."""
