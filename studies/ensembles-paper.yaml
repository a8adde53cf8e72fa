# The eleven tasks of Atmaja, Sasou and Burkhardt, "Uncertainty-based ensemble learning for speech
# classification". docs/corpora.md says where each corpus comes from. To run one task alone:
#   howsaid run --configfile studies/ensembles-paper.yaml --config only=vivae
# Where the paper drew a test set at random, so do we, and it is not the same one.
corpora:
  iemocap:
    path: data/iemocap
    layout: iemocap
    map: {emotion: {exc: hap}}
    keep: {emotion: [ang, hap, neu, sad]}
  emns:
    path: data/emns
    layout: emns
    map: {emotion: {excited: happy}}
    keep: {emotion: [neutral, happy, angry, sad]}
  turev: {path: data/turev, layout: turev}
  kbes: {path: data/kbes, layout: kbes, keep: {emotion: [neutral, happy, sad, angry]}}
  polish: {path: data/polish, layout: polish}
  # A table of file, speaker and emotion. We know of no public source.
  tth: {path: data/tth/tth.csv, language: vi, keep: {emotion: [neutral, happy, angry, sad]}}
  vivae: {path: data/vivae, layout: vivae, keep: {emotion: [anger, fear, pleasure, surprise]}}
  jnv: {path: data/jnv, layout: jnv, keep: {emotion: [angry, disgust, surprise, sad]}}
  # The authors' lists as one table of file, speaker, gender and split.
  ravdess: {path: data/ravdess_paper_split.csv}
  laughter: {path: data/laughter/data.csv, language: zxx}

features:
  audmodel: {kind: encoder, model: audeering/wav2vec2-large-robust-12-ft-emotion-msp-dim}
  hubert: {kind: encoder, model: facebook/hubert-large-ll60k}
  wavlm: {kind: encoder, model: microsoft/wavlm-large}
  os: {kind: opensmile}
  praat: {kind: praat, pitch_range: [75, 300]} # The authors' range, which cuts off high voices.

tasks:
  iemocap: &emotion
    corpus: iemocap
    target: emotion
    features: [audmodel, hubert, wavlm]
    recipe: paper
    split: {column: session, test: ["5"]}
  emns: {<<: *emotion, corpus: emns, smote: true, split: {by: clip, test: 0.2}}
  turev: {<<: *emotion, corpus: turev, split: {by: speaker, test: ["6783"]}}
  kbes: {<<: *emotion, corpus: kbes, split: {by: clip, test: 0.15}}
  polish: {<<: *emotion, corpus: polish, split: {by: speaker, test: [m1]}}
  tth: {<<: *emotion, corpus: tth, split: {by: speaker, test: 0.2}}
  vivae: {<<: *emotion, corpus: vivae, split: {by: speaker, test: [S05, S06]}}
  jnv: {<<: *emotion, corpus: jnv, split: {by: clip, test: 0.1}}
  speaker: &trait
    corpus: ravdess
    target: speaker
    features: [os, praat]
    recipe: paper
    # 243 of the 288 test clips are also in the authors' training list.
    split: {column: split, allow_overlap: true}
  gender: {<<: *trait, target: gender}
  laughter: {<<: *trait, corpus: laughter, target: type, split: {by: speaker, test: 0.2}}
