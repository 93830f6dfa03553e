"""Where trials run: local processes, a Dask cluster, or a script's own thread."""
