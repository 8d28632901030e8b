"""Cross-validation and its measures, for clips and for spans."""
