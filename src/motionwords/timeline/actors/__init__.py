"""Several people in one view: where each is, who keeps company, and each one's descriptors.

A box here is an array of left, top, right and bottom. A party is one actor, or some who interact.
"""
