# The demo study. Copy it to start your own, or run `howsaid init`; docs/study.md lists every key.
# Relative paths start at the working directory.

corpora:
  # Synthetic speech with a planted answer: the words set valence, the prosody sets arousal.
  # Your own corpus is a table, {path: data/calls.csv}, or a known layout,
  # {path: data/ravdess, layout: ravdess}.
  demo: {layout: demo}

features:
  egemaps: {kind: opensmile}
  praat: {kind: praat}
  # A hub name or a folder. `depth` keeps the first blocks only, to make the demo quick.
  w2v2: {kind: encoder, model: facebook/wav2vec2-base-960h, depth: 8}

# Classification: an SVM for each feature, and every way to fuse them.
tasks:
  emotion:
    corpus: demo
    target: emotion
    features: [egemaps, praat, w2v2]
    split: {column: split} # By default: {by: speaker, folds: 5}

# Regression on ratings.
models:
  frozen: # Trains a head alone.
    encoder: w2v2
    corpus: demo
    targets: [arousal, valence]
    train: head
    split: {column: split}
  tuned: # Also trains the transformer: here only its top two blocks, and briefly.
    encoder: w2v2
    corpus: demo
    targets: [arousal, valence]
    train: transformer
    blocks: 2
    epochs: 2
    split: {column: split}

# Does a subject hear the tone, or read the words?
audits:
  words:
    corpus: demo
    subjects: [tuned, frozen]
    probes: [resynthesis, checklist, layers, grid, erasure]
    voices: [en_US-ljspeech-medium, en_US-john-medium]
    resynthesis: {text: recognised} # As in the paper; by default, the corpus's own text.
    # Fewer words and sentences than the defaults, again for speed.
    checklist: {words: 4}
    layers: {clips: 160}
    grid: {sentences: 3}

report:
  title: "howsaid demo: a planted answer in synthetic speech"
