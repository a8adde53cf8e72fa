#!/usr/bin/env bash
# Fills the conda environment with the pinned packages. It holds no howsaid of its own: jobs import
# the one that started the run, from the folder that HOWSAID_PATH names.
set -euo pipefail
export JUPYTER_DATA_DIR=$CONDA_PREFIX/share/jupyter JUPYTER_CONFIG_DIR=$CONDA_PREFIX/etc/jupyter
uv --config-file "$HOWSAID_ENVS/uv.toml" pip install --python "$CONDA_PREFIX" \
  --requirements "$HOWSAID_ENVS/requirements.txt"
packages=$("$CONDA_PREFIX/bin/python" -c "import site; print(site.getsitepackages()[0])")
echo 'import os, sys; sys.path.append(os.environ.get("HOWSAID_PATH", ""))' >"$packages/howsaid.pth"
