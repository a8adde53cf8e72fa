#!/usr/bin/env bash
# Fills the conda environment with the pinned packages and the howsaid that started the run.
set -euo pipefail
export JUPYTER_DATA_DIR=$CONDA_PREFIX/share/jupyter JUPYTER_CONFIG_DIR=$CONDA_PREFIX/etc/jupyter
uv --config-file "$HOWSAID_ENVS/uv.toml" pip install --python "$CONDA_PREFIX" \
  --requirements "$HOWSAID_ENVS/requirements.txt"
packages=$("$CONDA_PREFIX/bin/python" -c "import site; print(site.getsitepackages()[0])")
ln -s "$HOWSAID_PACKAGE" "$packages/howsaid"
