"""The Glide 2 and 3 APIs on a software Voodoo Graphics card."""
