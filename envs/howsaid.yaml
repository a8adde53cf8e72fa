# For `snakemake --sdm conda`. howsaid.post-deploy.sh fills it from requirements.txt.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - uv
