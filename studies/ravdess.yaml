# Eight emotions from unseen speakers, in EmoBox's six folds; then an audit of the result.
#   howsaid fetch ravdess
#   howsaid run --configfile studies/ravdess.yaml
corpora:
  ravdess: {path: data/ravdess, layout: ravdess}

features:
  egemaps: {kind: opensmile}
  praat: {kind: praat}
  w2v2: {kind: encoder, model: facebook/wav2vec2-base-960h}
  whisper: {kind: encoder, model: openai/whisper-small}

tasks:
  emotion: &emotion
    corpus: ravdess
    target: emotion
    features: [egemaps, praat, w2v2, whisper]
    split:
      by: speaker
      folds:
        - ["01", "11", "20", "21"]
        - ["04", "10", "12", "14"]
        - ["08", "09", "19", "23"]
        - ["03", "05", "07", "24"]
        - ["02", "15", "16", "18"]
        - ["06", "13", "17", "22"]
  normalised:
    <<: *emotion
    normalise: speaker

audits:
  words:
    corpus: ravdess
    subjects: [emotion]
    probes: [resynthesis, checklist, layers, grid, erasure]
    voices: [en_US-ljspeech-medium, en_US-john-medium]
    clips: 120
    checklist: {words: 4}
    grid: {sentences: 3}
