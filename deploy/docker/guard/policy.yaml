# The guard reloads this when it changes.
version: 1
partitions:
  max-partitions: 10000
