"""Where work is done: in this process, in local workers, or on a Dask cluster."""
