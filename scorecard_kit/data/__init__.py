"""Reading files, and the Sample that hands rows to everything else."""
