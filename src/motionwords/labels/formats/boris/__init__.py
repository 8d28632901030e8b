"""BORIS: its project, its two exports, and the table that it imports."""
