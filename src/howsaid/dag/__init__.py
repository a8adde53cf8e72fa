"""What the rules ask of a study. Imports nothing heavy: Snakemake runs it on every start."""
