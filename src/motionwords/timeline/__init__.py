"""From long recordings and live streams to spans: windows, smoothing, actors and events."""
