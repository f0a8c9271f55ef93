"""The exercises as students get them: one file each, found by being in this folder."""
