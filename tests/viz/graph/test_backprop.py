import numpy as np
import pytest

import autodiff as ad
import viz
from autodiff import Value
from tests.viz.graph import courses
from tests.viz.graph.looking import check, drawn, grid, line, texts, written


def forked(name="x", **options):
    with ad.trace_source():
        x, w = Value(3, name), Value(2)
        square = x * x
        product = w * x
        L = square + product
    return viz.backprop(L, **options)


def shown(picture):
    return {text.key: text for text in texts(picture)}


def test_captions_do_the_arithmetic():
    assert forked().captions == [
        "The forward pass has put a value on every arc: L = 15",
        "The backward pass starts at the end: ∂L/∂L = 1",
        "∂L/∂square = ∂L/∂L × 1 = 1 × 1 = 1",
        "∂L/∂product = ∂L/∂L × 1 = 1 × 1 = 1",
        "∂L/∂w = ∂L/∂product × x = 1 × 3 = 3",
        "∂L/∂x += ∂L/∂product × w = 1 × 2 = 2",
        "∂L/∂x += ∂L/∂square × x = 1 × 3 = 3; running sum 2 + 3 = 5",
        "∂L/∂x += ∂L/∂square × x = 1 × 3 = 3; running sum 5 + 3 = 8",
        "Every node has its gradient.  ∂L/∂x = 8,  ∂L/∂w = 3",
    ]


def test_one_gradient_appears_on_each_slide_and_nothing_moves(measure):
    pictures = list(forked())
    last = shown(pictures[-1])
    counts = []
    for picture in pictures:
        measure(picture).check(18)
        texts = shown(picture)
        assert all((text.x, text.y) == (last[key].x, last[key].y) for key, text in texts.items())
        counts.append(sum(key.startswith("arc") and key.endswith("gradient") for key in texts))
    assert counts == [0, 0, 1, 2, 3, 4, 5, 6, 6]


def test_a_fork_shows_its_running_sum():
    sums = [shown(picture)["node0/gradient"].text for picture in forked()[5:]]
    assert sums == ["◂ 2", "◂ 2 + 3 = 5", "◂ 2 + 3 + 3 = 8", "◂ 2 + 3 + 3 = 8"]


def test_korean_captions():
    captions = forked(lang="ko").captions
    assert captions[0].startswith("순전파")
    assert captions[-2].endswith("누적 합 5 + 3 = 8")


def test_arrays_and_a_lone_leaf(measure):
    W, x = Value([[1, 2], [3, 4]]), Value([1, -1])
    deck = viz.backprop((W @ x + x).sum(), local=True)
    assert deck.captions[-2] == "∂v₃/∂x += Wᵀ @ ∂v₃/∂v₁"
    assert not texts(deck[-3], "node1/gradient.*")  # a grid cannot be a running sum
    assert grid(deck[-2], "node1/gradient").tolist() == [[5], [7]]
    measure(deck[-2]).check(11)
    assert len(viz.backprop(Value(1))) == 3


def test_a_cut_deck_says_so_and_keeps_true_totals():
    x = Value(2, "x")
    deck = viz.backprop(sum(x * 1.0 for _ in range(1500)))
    assert len(deck) < 120
    assert shown(deck[0])["note"].text.startswith("Cut to depth")
    assert deck.captions[-1].endswith("= 1500")
    assert "These paths have 4,499 arcs" in deck.html()


def test_the_page(page, tmp_path):
    page.goto(forked("</script>").save(tmp_path / "deck.html").as_uri())

    def lit():
        keys = page.locator("[data-state=lit]").evaluate_all("all => all.map(g => g.dataset.key)")
        return {key.split("/")[0] for key in keys}

    for _ in range(4):
        page.keyboard.press("ArrowRight")
    assert page.inner_text(".deck-captions .current").startswith("∂L/∂w =")
    assert lit() == {"arc2", "node1"}

    page.click("[data-key='arc2/value'] text")
    assert page.inner_text(".deck-detail-title") == "Arc from w to product"
    detail = page.inner_text(".deck-detail-text")
    assert "∂product/∂w = </script> = 3" in detail
    assert "product = w * x" in detail

    page.click("[data-key='node0/name'] text")
    assert "= 8, the sum of 3 paths" in page.inner_text(".deck-detail-text")
    assert {"arc0", "arc1", "arc3"} <= lit()
    assert lit().isdisjoint({"arc2", "node1"})


def test_the_paths_are_in_the_pages_language(page, tmp_path):
    def paths(lang):
        page.goto(forked(lang=lang).save(tmp_path / f"{lang}.html").as_uri())
        page.click("[data-key='node0/name'] text")
        return page.inner_text(".deck-detail-text")

    assert paths("ko").startswith("∂L/∂x = 8, 경로 3개의 합\n경로 1: L → square → x")
    assert "path" not in paths("ko")


def test_the_forward_pass_comes_first():
    deck = forked(forward=True)
    assert deck.captions[:4] == [
        "The forward pass starts from the inputs and the weights.",
        "Forward: square = x·x = 3 × 3 = 9",
        "Forward: product = w·x = 2 × 3 = 6",
        "Forward: L = square + product = 9 + 6 = 15",
    ]
    assert deck.captions[4:] == forked().captions
    values = [written(picture, "arc/value") + written(picture, "node/value") for picture in deck]
    assert [each[4:] for each in values[:4]] == [[], ["9"], ["9", "6"], ["9", "6", "15"]]
    assert not texts(deck[3], r"(arc|node)\d+/gradient")


def test_a_matrix_step_shows_which_row_meets_which_column():
    H, W = Value([[1, 2], [3, 4], [5, 6]]), Value([[1, 0], [0, 1]])
    O = H @ W  # noqa: E741
    J = (O * np.array([[1, 0], [2, 1], [0, 3]])).sum()
    deck = viz.backprop(J, forward=True)
    at = deck.captions.index("∂J/∂W = Hᵀ @ ∂J/∂O") + 1
    assert deck.captions[at] == "Row 2 meets column 2: 2 × 0 + 4 × 1 + 6 × 3 = 22"
    close_up = deck[at]
    assert [text.text for text in texts(close_up, "product.*/name")] == ["Hᵀ", "∂J/∂O", "∂J/∂W"]
    left, right, result = (grid(close_up, rf"product\d/{n}") for n in range(3))
    assert (left.tolist(), (left @ right).tolist()) == (H.data.T.tolist(), result.tolist())
    assert result.tolist() == ad.gradients(J)[W].tolist()
    assert not texts(close_up, "(node|arc).*") and not texts(deck[at - 1], "product.*")
    assert deck.captions[2] == "Row 3 meets column 2: 5 × 0 + 6 × 1 = 6"
    check(close_up)


@pytest.mark.parametrize("make", courses.ALL, ids=lambda make: make.__name__)
def test_a_course_graph_steps_without_a_cut(make):
    deck = drawn(make, viz.backprop)
    for picture in (deck[0], deck[len(deck) // 2], deck[-1]):
        check(picture, at_least=8)
    assert line(deck[0], "note") == ""
    assert "array(" not in "".join(deck.captions)


def test_a_list_of_outputs():
    a = Value(2)
    u, v = a * 3, a.square()
    deck = viz.backprop([u, v])
    assert deck.captions[0].endswith("u = 6,  v = 4")
    assert written(deck[1], "node/gradient") == ["1", "1"]
    assert deck.captions[-1].endswith("∂(u + v)/∂a = 7")
