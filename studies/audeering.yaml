# Audit audEERING's public model (CC BY-NC-SA 4.0) on synthetic speech. It needs no corpus.
models:
  public: {checkpoint: audeering/wav2vec2-large-robust-12-ft-emotion-msp-dim}

audits:
  words: {subjects: [public], probes: [checklist, grid, erasure]}
