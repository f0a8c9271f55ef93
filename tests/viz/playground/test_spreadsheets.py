import pytest

from viz.playground.spreadsheets import data_in

ROWS = [[4, 1234.5, 90], [-2, 0.25, 20]]


@pytest.mark.parametrize(
    "text",
    [
        "4,1234.5,90\n-2,0.25,20",
        "a\tb\tc\r\n4\t1,234.5\t90\r\n−2\t25%\t20\r\n",
        "\ufeffsep=;\na;b;c\n4;1.234,5;90\n-2;0,25;20\n;;\n",
        'Scores of 2024,,\n,,\n"a, b",b,c\n4,"1,234.50",$90\n\n(2),.25,$20',
        "name\ta\tb\tc\nKim\t4\t1\u202f234,5\t90\nLee\t-2\t0,25\t20",
        ",a,b,c\n0,4,1234.5,90\n1,-2,0.25,20",
        "\t4\t1234.5\t90\t\n\t-2\t2.5E-01\t20\t",
        "# a comment\n4   1234.5  90\n-2  0.25   20",
        "| a | b | c |\n|---|---|---|\n| ４ | 1234.5 | 90 |\n| -2 | 0.25 | 20 |",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert data_in(text).rows.tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1\t1,234\n2\t5", "two readings"),
        ("1\t1.000\n2\t2.500", "Line 1: 1.000 has two readings.*1.0000 for 1, or 1.000,0 for 1000"),
        ("a;b\n1;€12.500", "two readings"),
        ("1\t1.5\n2\t2,5", "Line 2"),
        ("4,,90\n2,1,20", "Line 1 has an empty"),
        ("4,N/A,90\n2,1,20", "Line 1: “N/A”"),
        ("a,b,c\n1,2,3\n4,5", "Line 3"),
        ("a,b,c\n1,2,3\n4,5,6,7", "Line 3"),
        ("a,b\n1,2\n3,x", "Line 3: “x”"),
        ("a,b\n1,cat\n2,dog\n3,", "Line 4 has an empty"),
        ("a,b\n1,cat\n2,NA\n3,dog", "Line 3: “NA”"),
        ("a,b\n1,2 kg\n3,4 kg", "Line"),
        ("sex,b,c\nm,1,2\nf,2,3\nm,3,4", "Line 2: “m”"),
        ("name,a,b\nKim,1,2\nLee,3,4\nTotal,4,6", "total"),
        ("a,b\n10²,1", "10²"),
        ("1\n2\n3", "column"),
        ("a,b,c", "rows of numbers"),
    ],
)
def test_what_cannot_be_read_for_sure_is_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        data_in(text)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("1.000,2.500", [1, 2.5]),
        ("1.000 2.500", [1, 2.5]),
        ("0.500\t2.500", [0.5, 2.5]),
        ("1.0000\t2.500", [1, 2.5]),
        ("1,0000\t2,500", [1, 2.5]),
        ("1.000,0;2.500", [1000, 2500]),
        ("1.000.000;2.500", [1e6, 2500]),
    ],
)
def test_one_sure_cell_or_the_delimiter_settles_what_a_point_means(text, meant):
    assert data_in(text).rows.tolist() == [meant]


def test_words_are_classes():
    data = data_in("키,합격\n1,Yes\n2,no\n3,ｙes. ")
    assert (data.names, data.classes) == (["키", "합격"], ["no", "Yes"])
    assert data.rows[:, 1].tolist() == [1, 0, 1]
