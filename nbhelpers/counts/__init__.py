"""The tuned table of counts behind model.py. It is optional reading."""
