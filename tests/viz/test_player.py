"""A deck's page in Chromium, with keys, a mouse and fingers."""

import io
import re
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import viz
from tests.viz.counting import NASTY, counting
from viz.animation import Animation
from viz.drawing import Box, Detail, Frame, Scene, Style, Text, diagram
from viz.render.html.stage import Stage
from viz.scene import still


def row(count=12):
    """A scene far wider than a phone, whose boxes light up from the right."""
    shapes = [Box(f"n{i}", 50 + 100 * i, 50, 80, 40, "#eeeeff") for i in range(count)]
    shapes += [Text(f"n{i}/name", 50 + 100 * i, 50, f"n{i}", 16, "#000000") for i in range(count)]
    frames = [Frame(f"at {i}", lit={f"n{i}"}) for i in reversed(range(count))]
    details = {f"n{i}": Detail(f"node {i}", "") for i in range(count)}
    return Animation(Scene(100 * count, 100, shapes), frames, Style(), details)


@cache
def folding(is_open):
    """A group with a node in it, which has more steps when it is open."""
    shapes = [
        Box("group", 100, 60, 180, 100, "#eeeeff"),
        Text("group/name", 100, 25, "block", 16, "#000000"),
    ]
    shapes += [Box("group/node", 100, 75, 60, 30, "#ffeeee")] * is_open
    moments = range(7) if is_open else [0, 2, 2, 6]
    frames = [Frame(f"{is_open} {step}", moment=at) for step, at in enumerate(moments)]
    scene = Scene(200 + 400 * is_open, 120, shapes)
    details, doors = {"group/node": Detail("inside", "")}, {"group": lambda: folding(not is_open)}
    return Animation(scene, frames, Style(), details, f"note {is_open}", doors)


@pytest.fixture
def show(page, tmp_path):
    def show(deck, hash=""):
        page.goto(deck.save(tmp_path / "deck.html").as_uri() + hash)
        return page

    return show


@pytest.fixture
def player(show):
    return show(counting(title=NASTY))


@pytest.fixture
def embed(page, tmp_path):
    def embed(html, hash=""):
        path = tmp_path / "own.html"
        path.write_text(f"<!doctype html><meta charset=utf-8>{html}", encoding="utf-8")
        page.goto(path.as_uri() + hash)
        return page

    return embed


def caption(within):
    return within.locator(".deck-captions .current").inner_text()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def focused(page):
    return page.evaluate("document.activeElement.ariaLabel")


def scale(page):
    return page.locator(".deck-stage > svg:visible").evaluate("svg => svg.getScreenCTM().a")


def is_inside(inner, outer):
    a, b = inner.bounding_box(), outer.bounding_box()
    sides = [("x", "width"), ("y", "height")]
    return all(b[at] - 1 <= a[at] and a[at] + a[size] <= b[at] + b[size] + 1 for at, size in sides)


def test_keys_buttons_and_scrubber_step(player):
    assert caption(player) == f"start {NASTY}"
    assert player.title() == player.locator("[data-key=label]").text_content() == NASTY
    assert player.locator("[data-key=arc]").is_hidden()
    press(player, "ArrowRight")
    assert player.locator("[data-key=arc]").get_attribute("data-state") == "lit"
    player.click("[data-action=next]")
    assert player.locator("[data-key='box/count']").all_text_contents() == ["2"]
    player.locator("input").fill("5")
    press(player, "ArrowLeft")
    assert caption(player) == "step 3"
    assert player.locator("b").count() == 0


KEYS = st.sets(st.sampled_from(["a", "a/b", "a/b/c", "d", "none"]))
FRAMES = st.builds(
    Frame,
    hidden=KEYS,
    lit=KEYS,
    dimmed=KEYS,
    texts=st.dictionaries(st.sampled_from(["a/b", "d"]), st.sampled_from(["x", "y"])),
)


@given(st.lists(FRAMES, min_size=1, max_size=5))
def test_the_stored_changes_add_up_to_each_picture(frames):
    scene = Scene(9, 9, [Text(key, 0, 0, key, 9, "#000000") for key in ["a", "a/b", "a/b/c", "d"]])
    stage = Stage()
    view = stage.animate(scene, frames, Style())
    for step, frame in enumerate(frames):
        written = re.findall(r">([^<]+)</text>", stage.markup([view], step))
        assert written == [shape.text for shape in still(scene, frame, Style()).shapes]
        states = [frame.state(shape.key) for shape in scene.shapes]
        assert view.looks.at(step) == [state for state in states if state in ("lit", "dimmed")]


def test_each_step_has_a_link(player):
    press(player, "End")
    assert player.evaluate("location.hash") == "#step-5"
    for hash, expected in [("#step-3", "step 2"), ("#step-99", "step 4"), ("#step-x", "start")]:
        player.goto(player.url.partition("#")[0] + hash)
        player.reload()
        assert caption(player).startswith(expected)


def test_back_and_forward_retrace_the_steps(player):
    press(player, "ArrowRight", "+", "End")
    for move, expected in [("go_back", "step 1"), ("go_back", "start"), ("go_forward", "step 1")]:
        getattr(player, move)()
        player.locator(".deck-captions .current", has_text=expected).wait_for(timeout=5000)


def test_play_runs_to_the_end_and_takes_the_address_along(player):
    player.clock.install()
    entries = player.evaluate("history.length")
    press(player, " ")
    assert player.get_attribute("[data-action=play]", "aria-pressed") == "true"
    player.clock.run_for(60_000)
    assert caption(player) == "step 4"
    assert player.get_attribute("[data-action=play]", "aria-pressed") == "false"
    assert player.evaluate("location.hash") == "#step-5"
    assert player.evaluate("history.length") == entries + 1


def test_space_presses_the_button_that_has_the_focus(player):
    player.focus("[data-action=next]")
    press(player, *" " * 6)
    assert caption(player) == "step 4"
    assert player.get_attribute("[data-action=play]", "aria-pressed") == "false"
    assert focused(player).startswith("Next")


def test_zoom_pan_and_fit(player):
    box, whole = player.locator("[data-key=box]"), scale(player)
    player.click("[data-action=zoom_in]")
    assert scale(player) == pytest.approx(1.5 * whole, rel=1e-3)
    before = box.bounding_box()["x"]
    player.mouse.move(600, 300)
    player.mouse.down()
    player.mouse.move(500, 300, steps=3)
    player.mouse.up()
    assert box.bounding_box()["x"] == pytest.approx(before - 100, abs=1)
    press(player, "Shift+ArrowLeft")
    assert box.bounding_box()["x"] == pytest.approx(before - 40, abs=1)
    press(player, "0")
    assert scale(player) == pytest.approx(whole)


def test_a_click_shows_the_detail_of_that_step(player):
    for expected in [NASTY, NASTY, "updated", NASTY]:
        press(player, "ArrowRight")
        player.click("[data-key=arc]")
        assert player.inner_text(".deck-detail-text") == expected
    assert player.get_attribute("[data-key=box]", "data-state") == "lit"
    press(player, "Escape")
    assert player.locator(".deck-detail").is_hidden()
    assert player.get_attribute("[data-key=box]", "data-state") == "plain"


def test_details_are_reached_by_keyboard_and_the_focus_is_never_dropped(player):
    press(player, "ArrowRight", "Enter")
    assert player.inner_text(".deck-detail-title") == "the arc"  # which is lit
    player.focus("[data-action=fit]")
    press(player, "Escape", "Tab")
    assert focused(player) == NASTY
    press(player, "Tab", "Enter")
    assert player.inner_text(".deck-detail-title") == "the arc"
    press(player, "Escape")
    assert focused(player) == "the arc"
    press(player, "Home")  # where the arc is hidden
    assert player.evaluate("document.activeElement.matches('.arcgrad-deck')")
    player.click("[data-key='box/count']")
    player.click("[data-action=close]")
    assert player.evaluate("document.activeElement.matches('.arcgrad-deck')")


def test_a_long_panel_shows_its_sum_and_scrolls(player):
    text = player.locator(".deck-detail-text")
    player.click("[data-key='box/count']")
    assert is_inside(text.get_by_text("sum:"), text)
    press(player, "PageDown")
    assert text.evaluate("text => text.scrollTop") > 0
    player.click("[data-key=label] text")
    assert player.inner_text(".deck-detail-title") == "the label"
    assert text.evaluate("text => text.scrollTop") == 0


def test_a_door_leads_to_the_same_moment_and_back_to_the_same_step(show):
    page = show(folding(True), "#step-5")
    page.click("[data-key='group/node']")
    assert page.inner_text(".deck-detail-title") == "inside"  # the innermost key wins
    page.click("[data-key='group/name'] text")
    assert caption(page) == "False 2"
    assert (page.inner_text(".deck-note"), page.inner_text(".deck-link")) == ("note False", "3 / 4")
    page.get_by_role("button", name="block").focus()
    press(page, "Enter")
    assert (caption(page), focused(page)) == ("True 4", "block")
    press(page, "Enter", "ArrowRight")
    page.reload()
    assert caption(page) == "False 3"
    page.click("[data-key='group/name'] text")
    assert caption(page) == "True 6"


def test_a_picture_is_a_page_without_steps(show):
    picture = diagram(folding(False)._scene, Style(title="alone"))
    page = show(picture)
    assert page.get_by_role("img", name="alone").is_visible()
    assert page.locator("input").is_hidden()
    whole = scale(page)
    press(page, "+")
    assert scale(page) > whole

    picture.page = lambda: folding(False)
    show(picture).click("[data-key='group/name'] text")
    assert page.locator("[data-key='group/node']").is_visible()


@pytest.mark.parametrize("math, expected", [(True, "σ, $}$"), (False, r"$\sigma$, $}$")])
def test_titles_and_captions_are_typeset_if_asked(show, math, expected):
    text = r"$\sigma$, $}$"
    page = show(Animation(Scene(9, 9, []), [Frame(text)], Style(title=text, math=math), {}))
    assert page.text_content(".deck-title") == page.text_content(".current") == expected


def test_a_slice_keeps_its_details_and_its_pictures(show):
    deck = counting()
    assert deck[2:4][0].render("svg") == deck[2].render("svg")
    page = show(deck[2:4], "#step-2")
    page.click("[data-key=arc]")
    assert page.inner_text(".deck-detail-text") == "updated"
    with pytest.raises(ValueError, match="one or more"):
        deck[9:]


def test_pictures_store_what_they_share_once():
    pictures = list(row())
    assert len(viz.Deck(pictures).html()) - len(viz.Deck(pictures[:1]).html()) < 700 * len(pictures)


def test_two_decks_on_one_page_keep_apart(embed):
    pictures = viz.Deck(counting(3), ["a", "b", "c"])
    page = embed(counting()._repr_html_() * 2 + pictures.html(), "#deck-3-step-2")
    decks = page.locator(".arcgrad-deck").all()
    decks[1].press("ArrowRight")
    assert [caption(deck) for deck in decks] == [f"start {NASTY}", "step 1", "b"]
    assert "step 1" in decks[2].locator(".deck-stage text").all_text_contents()
    assert page.evaluate("location.hash") == "#deck-3-step-2"


def test_inside_a_page_the_keys_are_given_back(embed):
    page = embed(f"{counting(2).html()}<input aria-label=after><p style='height: 9000px'>")
    page.evaluate("taken = []; void (onkeydown = (event) => taken.push(event.key) && false)")
    page.click(".deck-captions")
    press(page, "ArrowDown", "PageDown", "PageDown", "ArrowUp", "Escape", " ", "ArrowLeft")
    assert caption(page) == "step 1"
    assert page.evaluate("taken") == [
        "ArrowDown",
        "PageDown",
        "ArrowUp",
        "Escape",
        " ",
        "ArrowLeft",
    ]
    page.reload()
    page.click(".deck-captions")
    press(page, "Escape", "Tab")
    assert focused(page) == "after"


@pytest.mark.parametrize("alone", [True, False])
def test_on_a_phone_the_text_is_legible_and_the_view_follows(page, show, embed, alone):
    page.set_viewport_size({"width": 360, "height": 740})
    show(row()) if alone else embed(row().html())
    for lit in reversed(range(12)):
        assert 16 * scale(page) >= 12
        assert is_inside(page.locator(f"[data-key=n{lit}]"), page.locator(".deck-stage"))
        page.click("[data-action=next]")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_what_is_too_wide_for_a_phone_gives_way_to_the_new_text(page, show):
    page.set_viewport_size({"width": 360, "height": 740})
    frames = [
        Frame(),
        Frame(lit={"n0", "n9"}, texts={"n9/name": "new"}),
        Frame(texts={"n9/name": "new", "n2/name": "newer"}),
    ]
    show(Animation(row()._scene, frames, Style(), {}))
    for text in ["n0", "new", "newer"]:
        assert is_inside(page.get_by_text(text, exact=True), page.locator(".deck-stage"))
        press(page, "ArrowRight")


def test_a_deck_of_plots_is_laid_out_for_a_phone(page, show):
    page.set_viewport_size({"width": 360, "height": 740})
    show(viz.Deck([viz.bars([1, 2]), viz.bars([2, 1])]), "#step-2")
    assert 18 * scale(page) >= 12
    assert page.locator(".zoomed").count() == 0


def test_two_fingers_zoom(page, show):
    page.set_viewport_size({"width": 360, "height": 740})
    before = scale(show(row()))
    tools = page.context.new_cdp_session(page)
    for kind, gap in [("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", 0)]:
        fingers = [{"x": 180 + side * gap, "y": 250, "id": side + 1} for side in (-1, 1) if gap]
        tools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert scale(page) == pytest.approx(2 * before, rel=0.02)
    assert page.locator(".deck-detail").is_hidden()


def test_transparent_never_puts_light_ink_on_light_paper(show, embed):
    def paper(page):
        image = Image.open(io.BytesIO(page.locator(".deck-stage").screenshot()))
        return image.convert("RGB").getpixel((9, 9))

    deck = counting(theme="dark", transparent=True)
    assert max(paper(show(deck))) < 50
    assert max(paper(embed(deck.html()))) < 50
    assert paper(embed(f"<body style='background: navy; color: white'>{deck.html()}")) == (
        0,
        0,
        128,
    )
