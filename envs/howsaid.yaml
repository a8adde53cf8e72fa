# For `snakemake --sdm conda`. howsaid.post-deploy.sh fills it from requirements.txt.
# `make lock` keeps the next line, so that new pins make a new environment.
# requirements: 1571578480 6515
channels:
  - conda-forge
dependencies:
  - python=3.12
  - uv
