# Triantafyllopoulos et al., "Probing speech emotion recognition transformers for linguistic
# knowledge": Table 1, Figure 1 and Figure 2. It needs MSP-Podcast 1.7, a GPU, and the espnet and
# stanza extras. For the paper's own sentences, add `suite:` under checklist (docs/audits.md).
corpora:
  msp: {path: data/msp-podcast, layout: msp-podcast}

features:
  robust: {kind: encoder, model: facebook/wav2vec2-large-robust}

models:
  ft: &model
    encoder: robust
    corpus: msp
    targets: [arousal, valence, dominance]
    train: transformer
    head_init: random
    split: {column: split, test: [Test1]}
  frz: {<<: *model, train: head}

audits:
  paper:
    corpus: msp
    subjects: [ft, frz]
    probes: [resynthesis, checklist, layers]
    voices: ["espnet:kan-bayashi/ljspeech_transformer"]
    parser: stanza
    resynthesis: {text: recognised}
    checklist: {sentences: 6}
    layers: {probes: [network, ridge], text: recognised}
