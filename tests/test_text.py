import re

import conllu
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from howsaid.config.audits import Checklist
from howsaid.errors import InputError
from howsaid.text.linguistic import Token, linguistic_features
from howsaid.text.parsers import describe_texts, fetch_parser
from howsaid.text.suite import DEFAULT_SUITE, load_suite, read_suite
from howsaid.text.templates import DEFAULT_TEMPLATES, expand


@pytest.fixture(scope="module")
def treebank(shared):
    sentences = conllu.parse((shared / "data/text/en_ewt-ud-test.conllu").read_text())
    for sentence in sentences:
        sentence[:] = [word for word in sentence if isinstance(word["id"], int)]
    return sentences


def from_gold(treebank):
    return pl.DataFrame(
        linguistic_features(
            [
                [
                    Token(w["form"], w["upos"], w["deprel"], w["head"] - 1 if w["head"] else None)
                    for w in sentence
                ]
            ]
        )
        for sentence in treebank
    ).fill_nan(None)


def by_rule(sentence):
    """The features again, by patterns over the treebank's lines and by walking its tree."""
    words = [word for word in sentence if re.search(r"[^\W_]", word["form"])]
    lines = "\n".join(f"{w['form'].lower()}\t{w['upos']}\t{w['deprel']}" for w in words)

    def depth(tree):
        below = max(map(depth, tree.children), default=0)
        return below + 1 if below or tree.token in words else 0

    patterns = {
        "adjectives": r"\tADJ\t",
        "adverbs": r"\tADV\t",
        "nouns": r"\t(NOUN|PROPN)\t",
        "verbs": r"\t(VERB|AUX)\t",
        "pronouns": r"\tPRON\t",
        "conjunctions": r"\t[CS]CONJ\t",
        "subjects": r"\t[nc]subj\S*$",
        "direct_objects": r"\tobj$",
        "negations": r"^(n['\u2019o]?t|no(r|ne|body|thing|where)?|never|neither|cannot)\t",
    }
    unique = len({word["form"].lower().replace("\u2019", "'") for word in words})
    return {
        name: len(re.findall(pattern, lines, re.MULTILINE)) for name, pattern in patterns.items()
    } | {
        "unique_words": unique,
        "type_token_ratio": unique / len(words) if words else None,
        "tree_depth": depth(sentence.to_tree()),
    }


def test_the_twelve_features_of_gold_parses(treebank):
    assert_frame_equal(
        from_gold(treebank),
        pl.DataFrame(map(by_rule, treebank)),
        check_dtypes=False,
        check_column_order=False,
    )


def test_spacys_parses_give_nearly_the_gold_features(treebank, place):
    gold = from_gold(treebank)
    found = describe_texts(
        [sentence.metadata["text"] for sentence in treebank], fetch_parser("spacy"), place
    )
    r = {name: pl.select(pl.corr(gold[name], found[name])).item() for name in gold.columns}
    print({name: round(value, 2) for name, value in r.items()})
    assert min(r.values()) >= 0.8, r


def test_a_ctc_transcript_is_parsed_as_a_sentence(place):
    found = describe_texts(
        ["I DON'T LIKE THE RED CAR AND SHE NEVER DRIVES IT", ""], fetch_parser("spacy"), place
    )
    expected = {
        "negations": 2,
        "subjects": 2,
        "direct_objects": 2,
        "adjectives": 1,
        "conjunctions": 1,
        "pronouns": 3,
    }
    assert found.select(list(expected)).row(0, named=True) == expected
    assert found.select("unique_words", "type_token_ratio").row(1) == (0, None)


@pytest.mark.filterwarnings("ignore:pkg_resources")
def test_the_shipped_suite_is_the_expansion_of_its_templates():
    pytest.importorskip("checklist")
    suite = expand(DEFAULT_TEMPLATES)
    assert suite.write_csv() == DEFAULT_SUITE.read_text()
    assert {"That was an awful show.", "It isn't a good place."} <= set(suite["text"])


def test_a_word_keeps_its_frames_in_every_test_and_each_polarity_has_the_same():
    suite = load_suite(Checklist(words=6)).join(
        read_suite(DEFAULT_SUITE).select("text", "frame"), on="text"
    )
    frames = (
        suite.filter(pl.col("test") != "alone")
        .group_by("test", "polarity", "rank")
        .agg(pl.col("frame").sort())
    )
    assert frames.group_by("rank").agg(pl.n_unique("frame"))["frame"].max() == 1


def test_the_released_suite_loads_with_the_words_own_polarity(shared):
    path = shared / "data/text/checklist_sentiment.tsv"
    suite = read_suite(path)
    assert suite.filter(text="This flight is not good.").select(
        "test", "polarity", "word"
    ).rows() == [("negated", "positive", "good")]
    assert suite.filter(text="That is a fantastic plane.")["test"].to_list() == ["context"]
    assert len(suite.filter(test="alone")) == 82
    assert load_suite(Checklist(suite=str(path))).select("test", "polarity").n_unique() == 13


def test_a_suite_with_a_wrong_label_names_the_row(tmp_path):
    (tmp_path / "s.csv").write_text("test,polarity,word,text\ncontext,postive,good,It is good.\n")
    with pytest.raises(InputError, match=r"row 2: polarity is 'postive'\. Did you mean 'positive'"):
        read_suite(tmp_path / "s.csv")
