"""Tiny ESPnet and stanza models, built with their own tools for their real loaders to read."""

import json
from itertools import product

import torch
import yaml


def espnet_voice(folder):
    """A random Transformer-TTS on characters, with Griffin-Lim as its vocoder."""
    from espnet2.main_funcs.pack_funcs import pack
    from espnet2.tasks.tts import TTSTask

    arguments = TTSTask.get_parser().parse_args([])
    sizes = dict.fromkeys(("adim", "eunits", "dunits", "dprenet_units", "postnet_chans"), 16)
    vars(arguments).update(
        token_list=["<blank>", "<unk>", "<space>", *"abcdefghijklmnopqrstuvwxyz", "<sos/eos>"],
        token_type="char",
        normalize=None,
        feats_extract_conf={"fs": 22050, "n_fft": 512, "hop_length": 256, "n_mels": 20},
        tts="transformer",
        tts_conf=sizes
        | {
            "elayers": 1,
            "dlayers": 1,
            "aheads": 2,
            "postnet_layers": 2,
            "eprenet_conv_layers": 0,
            "reduction_factor": 8,
            "use_guided_attn_loss": False,
        },
    )
    torch.manual_seed(0)
    model = TTSTask.build_model(arguments)
    model.tts.prob_out.bias.data.fill_(-20)  # It speaks for as long as it may.
    folder.mkdir(parents=True, exist_ok=True)
    torch.save(model.state_dict(), folder / "model.pth")
    (folder / "config.yaml").write_text(
        yaml.safe_dump(json.loads(json.dumps(vars(arguments), default=str)))
    )
    pack(
        {"model_file": folder / "model.pth"},
        {"train_config": folder / "config.yaml"},
        folder / "voice.zip",
    )
    return folder / "voice.zip"


def stanza_parser(folder):
    """Trained on sentences of one shape: pronoun, verb, adjective, noun."""
    from stanza.models import lemmatizer, parser, tagger, tokenizer

    roles = [
        ("PRON", 2, "nsubj"),
        ("VERB", 0, "root"),
        ("ADJ", 4, "amod"),
        ("NOUN", 2, "obj"),
        ("PUNCT", 2, "punct"),
    ]
    sentences = list(
        product(["We", "They"], ["saw", "like"], ["red", "small", "old"], ["cats", "boats"], ["."])
    )
    texts = [" ".join(words[:-1]) + "." for words in sentences]
    conllu = "".join(
        "".join(
            f"{n}\t{word}\t{word}\t{tag}\t{tag}\tKind={tag}\t{head}\t{relation}\t_\t_\n"
            for n, (word, (tag, head, relation)) in enumerate(zip(words, roles, strict=True), 1)
        )
        + "\n"
        for words in sentences
    )
    ends = [
        "".join("2" if c == "." else str(int(text[n + 1] in " .")) for n, c in enumerate(text))
        for text in texts
    ]
    folder.mkdir(parents=True, exist_ok=True)
    files = {
        "gold.conllu": conllu,
        "text.txt": "\n\n".join(texts),
        "ends.txt": "\n\n".join(ends),
        "mwt.json": "[]",
    }
    for name, content in files.items():
        (folder / name).write_text(content)
    gold, text, labels, mwt = (str(folder / name) for name in files)

    def train(module, step, options):
        where = ["--save_dir", str(folder / "en" / step), "--save_name", "toy.pt"]
        module.main([*where, "--shorthand", "en_toy", "--cpu", *options.split()])

    data = f"--train_file {gold} --eval_file {gold} --output_file {folder / 'out.conllu'}"
    small = (
        f"{data} --lang en --no_pretrain --no_char --hidden_dim 16 --num_layers 1 "
        "--deep_biaff_hidden_dim 16 --word_cutoff 1 --dropout 0 --word_dropout 0 --lr 0.02 "
        "--max_steps 60 --eval_interval 30 --no_checkpoint"
    )
    train(
        tokenizer,
        "tokenize",
        f"--lang en --txt_file {text} --label_file {labels} --dev_txt_file {text} "
        f"--dev_label_file {labels} --dev_conll_gold {gold} --mwt_json_file {mwt} "
        f"--conll_file {folder / 'out.conllu'} --steps 100 --eval_steps 50 --max_seqlen 30 "
        "--batch_size 8 --hidden_dim 16 --lr0 0.02",
    )
    train(tagger, "pos", small.replace(" --no_checkpoint", ""))
    train(lemmatizer, "lemma", f"{data} --dict_only")
    train(parser, "depparse", small)
    steps = dict.fromkeys(("tokenize", "pos", "lemma", "depparse"), "toy")
    english = {"lang_name": "English", "packages": {"default": steps}} | {
        step: {"toy": {}} for step in steps
    }
    (folder / "resources.json").write_text(json.dumps({"en": english}))
    return folder
