"""Rows that are never all in this process: larger than its memory, or on a Dask or Spark cluster.

Every engine goes the same way. The gate checks each batch (`survey`). The engine puts the rows in order of score
and cuts them into ranges, each range is counted (`steps`), and the ranges make up a tally (`ranges`).
"""
