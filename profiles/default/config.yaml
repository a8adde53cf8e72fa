# Snakemake applies this profile to every run, beside any other.
rerun-incomplete: true
# howsaid takes a lock of its own, which a killed run does not leave behind.
nolock: true
