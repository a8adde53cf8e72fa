import datetime

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from howsaid.config.data import Corpus
from howsaid.corpora.manifest import read_manifest, refuse_near_twins
from howsaid.errors import InputError
from howsaid.tables import ORIGIN, numbers

CLEAN = "file,speaker,emotion,arousal\nwav/a.wav,01,NA,0.25\nwav/é b.wav,1e3,no,-1.5\n"
ROWS = [("wav/a.wav", "01", "NA", 0.25), ("wav/é b.wav", "1e3", "no", -1.5)]
VARIANTS = {
    "semicolons and decimal commas": lambda t: (
        t.replace(",", ";").replace("0.25", "0,25").replace("1.5", "1,5")
    ),
    "tabs": lambda t: t.replace(",", "\t"),
    "a byte-order mark": lambda t: "\ufeff" + t,
    "Windows line ends": lambda t: t.replace("\n", "\r\n"),
    "Windows paths": lambda t: t.replace("wav/", "wav\\"),
    "a title": lambda t: "Ratings, by file; May\n\n" + t,
    "empty rows": lambda t: t.replace("\n", "\n\n,,,\n"),
    "stray spaces": lambda t: t.replace(",", " , ").replace("\n", "\u00a0\n"),
    "another case": lambda t: t.replace("file", "File").replace("emotion", "EMOTION"),
    "quotes": lambda t: t.replace("01", '"01"'),
    "an index column": lambda t: "".join(
        f"{n or ''},{line}\n" for n, line in enumerate(t.splitlines())
    ),
}


def read(path, **settings):
    manifest = read_manifest(Corpus(path=path if isinstance(path, dict) else str(path), **settings))
    if manifest.problems:
        raise InputError(*manifest.problems)
    return manifest.table


def content(table):
    return table.select("file", "speaker", "emotion", numbers(table, "arousal")).rows()


def written(folder, text, name="t.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_as_people_save_it(tmp_path, variant):
    assert content(read(written(tmp_path, VARIANTS[variant](CLEAN)))) == ROWS


@given(
    st.sets(
        st.sampled_from(
            [
                "a byte-order mark",
                "Windows line ends",
                "Windows paths",
                "another case",
                "stray spaces",
                "quotes",
            ]
        )
    )
)
def test_variants_together(tmp_path_factory, variants):
    text = CLEAN
    for variant in sorted(variants, reverse=True):
        text = VARIANTS[variant](text)
    assert content(read(written(tmp_path_factory.mktemp("t"), text))) == ROWS


def test_workbooks_and_parquet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("notes").write(0, 0, "Collected in May")
        sheet = book.add_worksheet("clips")
        for row, cells in enumerate(
            [["Ratings"], [], ["File", "speaker", "emotion", "arousal"], *ROWS]
        ):
            sheet.write_row(row, 0, cells)
    assert content(read(tmp_path / "t.xlsx")) == ROWS
    assert read(tmp_path / "t.xlsx")[ORIGIN][0].endswith("row 4")
    table = pl.DataFrame(ROWS, ["file", "speaker", "emotion", "arousal"], orient="row")
    table.with_columns(start=datetime.timedelta(seconds=1.25)).write_parquet(tmp_path / "t.parquet")
    assert content(read(tmp_path / "t.parquet")) == ROWS
    assert read(tmp_path / "t.parquet")["start"].to_list() == [1.25, 1.25]


def test_audformat_tables_one_for_each_split(tmp_path):
    text = (
        "file,start,end\na.wav,0 days 00:00:01.250000,\nb.wav,0 days 00:00:00,0 days 01:01:01.5\n"
    )
    paths = {split: str(written(tmp_path, text, f"{split}.csv")) for split in ("train", "test")}
    table = read(paths)
    assert table.select("split", "start", "end").rows()[1:3] == [
        ("train", 0, 3661.5),
        ("test", 1.25, None),
    ]


def test_renaming_mapping_filtering_and_ranges(tmp_path):
    path = written(tmp_path, "Clip,Emo,A\na.wav,exc,7\nb.wav,hap,4\nc.wav,xxx,1\n")
    table = read(
        path,
        columns={"file": "clip", "emotion": "Emo"},
        map={"emotion": {"exc": "hap"}},
        keep={"emotion": ["hap"]},
        ranges={"A": [1, 7]},
    )
    assert table.select("file", "emotion", "a").rows() == [
        ("a.wav", "hap", 1),
        ("b.wav", "hap", 0.5),
    ]


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        ("path,emotion\na.wav,sad\n", {}, "no column 'file'"),
        ("file,x,X\na.wav,1,2\n", {}, "more than one column named x"),
        ("file,x\na.wav,1,5\n", {}, "row 2: more cells"),
        ('file,text\na.wav,"open\nb.wav,shut\n', {}, "row 2: a quote"),
        ("file,x\n", {}, "no rows"),
        ("file,x\na.wav,1\na.wav,1\n", {}, "row 3 repeats"),
        ("file;start\na.wav;1,250\n", {}, "decimals or thousands"),
        ("file;start\na.wav;1,5\nb.wav;1.5\n", {}, "decimals or thousands"),
        ("file,start,end\na.wav,1,2\na.wav,,3\n", {}, "row 3: the segment has an end but no start"),
        ("file,start\na.wav,soon\n", {}, "row 2: start is 'soon'"),
        ("file,x\na.wav,8\n", {"ranges": {"x": [1, 7]}}, "row 2: x is 8, outside"),
        ("file,x\na.wav,sad\n", {"keep": {"x": ["sad", "hapy"]}}, "no clip has x 'hapy'"),
        ("file,x\na.wav,sad\nb.wav,Sad\n", {"keep": {"x": ["sad"]}}, "Spell them alike"),
    ],
)
def test_what_is_ambiguous_or_wrong_names_its_cause(tmp_path, text, settings, cause):
    with pytest.raises(InputError, match=cause):
        read(written(tmp_path, text), **settings)


def test_another_encoding_is_named_or_refused(tmp_path):
    path = written(tmp_path, CLEAN, encoding="cp1252")
    with pytest.raises(InputError, match="encoding: cp1252"):
        read(path)
    assert content(read(path, encoding="cp1252")) == ROWS


@pytest.mark.parametrize(
    "twins", [("Sad", "sad"), ("very sad", "verysad"), ("sad", "sad."), ("01", "1"), ("1", "1.0")]
)
def test_labels_that_nearly_match_never_become_two_classes(twins):
    with pytest.raises(InputError, match=r"in row 2 .* in row 3"):
        refuse_near_twins(pl.DataFrame({"label": twins, ORIGIN: ["row 2", "row 3"]}), "label")
