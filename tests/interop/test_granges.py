from importlib.util import find_spec

import pandas as pd
import pyranges as pr
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import admire_bridge as ab
from admire_bridge.interop.granges import from_granges, seqinfo_of, to_granges
from admire_bridge.interop.ranges import FLAVOURS, frame_of

LARGEST = 2**31 - 1
flavours = pytest.mark.parametrize("flavour", list(filter(find_spec, FLAVOURS)))
words = st.text(st.characters(exclude_characters="\0", codec="utf-8"), max_size=4)
row = st.fixed_dictionaries(
    {
        "Chromosome": st.sampled_from(["chr1", "2", "染色体", "Müller"]),
        "Start": st.integers(0, LARGEST - 1000),
        "End": st.sampled_from([1, 2, 1000]),
        "Strand": st.sampled_from("+-."),
        "value": st.floats(),
        "count": st.none() | st.integers(-LARGEST, LARGEST),
        "flag": st.none() | st.booleans(),
        "größe": st.none() | words,
        "group": st.sampled_from([None, "b", "ä", "NA"]),
    }
)


def cells(table):
    table = table.sort_values("row").astype(object)
    return table.where(table.notna(), None).to_dict("list")


@flavours
@given(rows=st.lists(row, min_size=1, max_size=8))
@example(rows=[{"Chromosome": "1", "Start": LARGEST - 1, "End": 1, "Strand": "+"}])
def test_pyranges_come_back_from_r(r, flavour, rows):
    kinds = {"count": "Int64", "flag": "boolean", "group": pd.CategoricalDtype(["ä", "b", "NA"])}
    table = pd.DataFrame(rows).assign(End=lambda t: t["Start"] + t["End"], row=range(len(rows)))
    table = table.astype({name: kind for name, kind in kinds.items() if name in table})
    granges = to_granges(__import__(flavour).PyRanges(table.copy()))
    assert list(r("width(x)[order(x$row)]", x=granges)) == list(table["End"] - table["Start"])
    back = frame_of(from_granges(granges, flavour))
    assert cells(back.assign(Strand=back.get("Strand", "."))) == cells(table)


@flavours
def test_a_granges_comes_back_from_python(r, flavour):
    granges = r(r"""
        GRanges(
            c(a = "chr1:5-5:+", b = "chr1:9-8:*", "\u00e9" = "chr2:1-300:-"),
            score = c(1.5, NA, Inf), n = c(NA, 1L, 2L), ok = c(TRUE, NA, FALSE),
            note = c("\u80bf", NA, "NA"), rank = ordered(c("z", NA, "a"), c("z", "a", "unused")),
            seqinfo = Seqinfo(c("chr2", "chrM", "chr1"), c(300, 16, NA), c(FALSE, TRUE, NA), "toy")
        )""")
    ranges = from_granges(granges, flavour)
    table = frame_of(ranges)
    assert table[["Start", "End"]].to_numpy().tolist() == [[4, 5], [8, 8], [0, 300]]
    assert list(table["Strand"]) == ["+", ".", "-"]
    assert seqinfo_of(ranges)["length"] == [300, 16, None]
    assert r("identical(x, y)", x=granges, y=to_granges(ranges))[0]


@flavours
def test_empty_ranges_keep_their_seqinfo(r, flavour):
    for granges in (r("GRanges()"), r("GRanges(seqinfo = Seqinfo('chr1', 9L, FALSE, 'toy'))")):
        assert r("identical(x, y)", x=granges, y=to_granges(from_granges(granges, flavour)))[0]


def test_columns_of_lists_and_tables_lose_nothing(r):
    granges = r("""
        x <- GRanges(c("1:1-2", "1:3-4"), genes = CharacterList(c("A", "B"), NULL), n = Rle(7L, 2))
        x$pair <- DataFrame(a = 1:2, b = c("u", "v"))
        x""")
    ranges = from_granges(granges)
    assert ranges.df.iloc[:, 3:].to_dict("list") == {
        "genes": [["A", "B"], []],
        "n": [7, 7],
        "pair.a": [1, 2],
        "pair.b": ["u", "v"],
    }
    assert r("identical(x$genes, list(c('A', 'B'), character()))", x=to_granges(ranges))[0]


def test_large_whole_numbers_stay_exact_or_are_refused(r):
    table = pd.DataFrame({"Chromosome": ["1"], "Start": 0, "End": 5, "reads": -(2**31)})
    assert r("x$reads", x=to_granges(pr.PyRanges(table)))[0] == -(2**31)
    with pytest.raises(ab.InputError, match="cannot hold"):
        to_granges(pr.PyRanges(table.assign(reads=2**53 + 1)))
    with pytest.raises(ab.InputError, match=r"up to 2,147,483,647.*2147483648"):
        to_granges(pr.PyRanges(table.assign(End=LARGEST + 1)))


def test_reserved_names_and_other_objects_are_refused(r):
    with pytest.raises(ab.InputError, match="width"):
        to_granges(pr.from_dict({"Chromosome": ["1"], "Start": [0], "End": [5], "width": [1]}))
    with pytest.raises(ab.InputError, match="Start"):
        from_granges(r("GRanges('1:1-2', Start = 3)"))
    with pytest.raises(ab.InputError, match="not a GRanges"):
        from_granges(r("1:3"))
