import io
import pickle
from xml.etree import ElementTree

import matplotlib
import pytest
from PIL import Image
from pypdf import PdfReader

import viz
from viz.drawing import (
    Arrow,
    Box,
    Frame,
    Picture,
    Scene,
    Style,
    Text,
    diagram,
    plotting,
    shorten,
    text_width,
    words,
    wrap,
)

LABELS = [
    "w_{1}",
    "x<0",
    "<b>",
    r"\nu",
    "a&amp;b",
    "$5 or $6",
    "</script>",
    "가중치",
    "重み",
    "a--b",
]


def labelled(frame=None, **options):
    shapes = [
        Box("a", 100, 15, 200, 30, "#eeeeff", "#000000"),
        Arrow("b", [(0, 0), (9, 50)], "red"),
    ]
    for row, label in enumerate(LABELS):
        shapes.append(Text(f"a/{row}", 100, 15 + 30 * row, label, 18, "#000000"))
    return diagram(Scene(200, 300, shapes), Style.of(options), frame)


def plotted(**options):
    style = Style.of(options)
    with plotting(style) as figure:
        figure.subplots().plot([0, 1, 2], [0, 1, 4], label="가중치 $5 or $6")
        figure.axes[0].legend()
    return Picture(figure, style)


def test_labels_can_be_found_as_typed():
    picture = labelled()
    svg = ElementTree.fromstring(picture.render("svg"))
    assert [text.text for text in svg.findall(".//{*}text")] == LABELS
    pdf = PdfReader(io.BytesIO(picture.render("pdf"))).pages[0].extract_text()
    assert [label for label in LABELS if label not in pdf] == []


@pytest.mark.parametrize("draw", [labelled, plotted])
@pytest.mark.parametrize("format", ["svg", "png", "pdf"])
def test_same_bytes_whatever_the_users_settings(draw, format):
    used = draw(title="ŷ")
    used.render("png")
    expected = used.render(format)
    mine = {"font.size": 5, "savefig.bbox": "tight", "text.usetex": True, "svg.fonttype": "none"}
    with matplotlib.rc_context(mine):
        before = dict(dict.items(matplotlib.rcParams))
        assert draw(title="ŷ").render(format) == expected
        assert dict(dict.items(matplotlib.rcParams)) == before


def test_a_log_axis_has_numbers_and_no_latex(measure):
    with plotting(style := Style()) as figure:
        left, right = figure.subplots(1, 2)
        left.semilogy([1, 1000])
        right.semilogy([2, 7])
    texts = measure(Picture(figure, style)).texts
    assert {"10", "1000", "6"} <= set(texts) and "$" not in "".join(texts)


def test_saving_goes_by_the_suffix(tmp_path):
    with Image.open(labelled().save(tmp_path / "새 폴더" / "A.PNG")) as image:
        assert image.size == (1920, 1080)
    with Image.open(labelled().save(tmp_path / "a.png", dpi=36)) as image:
        assert image.size == (480, 270)
    with pytest.raises(ValueError, match=r"\.svg, \.png, \.pdf"):
        labelled().save(tmp_path / "a.dot")


@pytest.mark.parametrize("draw", [labelled, plotted])
@pytest.mark.parametrize(
    ("options", "corner"),
    [({}, (255, 255, 255, 255)), ({"theme": "Dark"}, (18, 22, 31, 255))],
)
def test_backgrounds(draw, options, corner):
    assert Image.open(io.BytesIO(draw(**options).render("png"))).getpixel((0, 0)) == corner
    clear = draw(transparent=True, **options).render("png")
    assert Image.open(io.BytesIO(clear)).getpixel((0, 0))[3] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"titel": "a"}, "Did you mean 'title'"),
        ({"theme": "black"}, "'light', 'dark'"),
        ({"palette": "safe"}, "'colorblind'"),
        ({"direction": "up"}, "'LR'"),
        ({"digits": 0}, "1 to 17"),
        ({"size": (1920, 1080)}, "inches"),
        ({"lang": "xx"}, "en, ko"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Style.of(options)


def test_a_frame_restyles_and_moves_nothing():
    frame = Frame(hidden={"a/0"}, dimmed={"a"}, lit={"a/2"}, texts={"a/1": "new"})
    before, after = ({t.get_label(): t for t in labelled(f).figure.texts} for f in (None, frame))
    assert "a/0" not in after
    assert after["a/1"].get_text() == "new"
    assert after["a/1"].get_alpha() < after["a/2"].get_alpha() == 1
    assert all(text.get_position() == before[key].get_position() for key, text in after.items())


def test_long_titles_and_captions_stay_on_the_slide(measure):
    measure(labelled(Frame("caption " * 300), title="제목 title " * 40)).check(11)
    measure(plotted(title="title " * 40)).check(18)


def test_the_measure_notices_faults(measure):
    places = [(50, "one"), (55, "two"), (-5000, "far")]
    shapes = [Text("", x, 50, text, 5, "#000000") for x, text in places]
    found = measure(diagram(Scene(932, 512, shapes), Style()))
    assert (found.smallest, found.overlaps, found.cut_off) == (5, [("one", "two")], ["far"])


def test_measured_widths_are_the_drawn_widths():
    for text in labelled().figure.texts:
        drawn = text.get_window_extent().width / 2
        assert drawn == pytest.approx(text_width(text.get_text(), text.get_size()), rel=0.08)


def test_wrapping_loses_nothing_and_shortening_says_so():
    text = "a few words and averyveryverylongword 가중치"
    assert text_width(wrap(text, 18, 90), 18) <= 90
    assert "".join(wrap(text, 18, 90).split()) == "".join(text.split())
    assert shorten(text, 18, 90).endswith("…")


def test_a_language_file_falls_back_to_english(tmp_path):
    path = tmp_path / "de.TOML"
    path.write_bytes('\ufeff[network]\r\nloss = "Verlust {x}"\r\n'.encode())
    assert words(path) == words() | {"network": words()["network"] | {"loss": "Verlust {x}"}}
    with pytest.raises(ValueError, match=r"network\.loss in language"):
        Style(lang=path).say("network.loss")


def test_a_line_is_not_broken_inside_a_vector_that_fits_the_next():
    width = text_width("x + y = [1, 2, 3,", 18)
    assert wrap("x + y = [1, 2, 3, 4]", 18, width) == "x + y =\n[1, 2, 3, 4]"


def test_a_long_name_is_broken_between_its_words():
    width = text_width("sliding_window_vi", 18)
    assert wrap("sliding_window_view", 18, width) == "sliding_window_\nview"
    assert shorten("sliding_window_view", 18, text_width("sliding_win…", 18)) == "sliding_win…"


def test_a_plots_figure_can_be_pickled():
    figure = viz.descent(lambda w: w * w, 2).figure
    copy = pickle.loads(pickle.dumps(figure))
    for each in (figure, copy):
        each.savefig(png := io.BytesIO(), format="png")
        each.png = png.getvalue()
    assert copy.png == figure.png
