"""Figures, pages and overlays."""
