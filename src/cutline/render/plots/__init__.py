"""Plots on Matplotlib. Each takes `ax=`, returns what it drew on, and leaves Matplotlib's settings alone."""
