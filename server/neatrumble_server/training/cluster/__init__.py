"""Training on several computers, through Dask."""
