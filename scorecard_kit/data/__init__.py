"""Loans with their roles declared: the Sample, its splits, and the sources that hand its rows to everything else."""
