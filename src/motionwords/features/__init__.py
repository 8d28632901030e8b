"""Frames to descriptors: one module or package a method."""
