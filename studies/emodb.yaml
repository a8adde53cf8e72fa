# EmoDB's emotions from unseen speakers.
#   howsaid fetch emodb
#   howsaid run --configfile studies/emodb.yaml
corpora:
  emodb: {path: data/emodb, layout: emodb}

features:
  egemaps: {kind: opensmile}
  praat: {kind: praat}
  w2v2: {kind: encoder, model: facebook/wav2vec2-base-960h}
  whisper: {kind: encoder, model: openai/whisper-small}

tasks:
  emotion: {corpus: emodb, target: emotion, features: [egemaps, praat, w2v2, whisper]}
