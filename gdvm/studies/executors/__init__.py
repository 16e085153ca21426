"""Where a study's runs are trained: on this machine, or on a Dask cluster."""
