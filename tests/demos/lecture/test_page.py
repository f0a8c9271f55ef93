"""The page in Chromium, with every widget driven as a student would."""

import json
import re
from base64 import b64decode
from statistics import median

import pytest

import viz


class Widget:
    def __init__(self, page, topic):
        self.root = page.locator(f'[id="{topic}"]')

    def control(self, name):
        return self.root.locator(f'[data-name="{name}"]')

    def stops(self, name):
        return json.loads(self.control(name).get_attribute("data-names"))

    def slide(self, name, stop):
        self.control(name).locator("input").fill(str(self.stops(name).index(stop)))

    def press(self, name, text):
        self.control(name).get_by_role("button", name=text, exact=True).click()

    def do(self, action):
        self.root.locator(f'[data-action="{action}"]').click()

    @property
    def picture(self):
        return self.root.locator(".explore-stage svg:visible")

    @property
    def text(self):
        return " ".join(" ".join(self.picture.locator("text").all_text_contents()).split())

    def arrows(self, color):
        """How many arrowheads have this colour, the legend's included."""
        fill = getattr(viz.drawing.Style().colors, color)
        return self.picture.locator(f'polygon[fill="{fill}"]').count()


@pytest.fixture
def widget(page, english, tmp_path):
    """The page without its other topics, which opens much sooner."""

    def widget(topic):
        others = f'(?s)<article id="(?!{topic}").*?</article>'
        path = tmp_path / "index.html"
        path.write_text(re.sub(others, "", english.read("index.html")), encoding="utf-8")
        page.goto(path.as_uri())
        return Widget(page, topic)

    return widget


def test_sigmoid(widget):
    sigmoid = widget("2-try-sigmoid")
    assert "σ(−2.15) = 0.104" in sigmoid.text
    assert sum(abs(float(z.replace("−", "-"))) <= 1 for z in sigmoid.stops("z")) > 10
    for z, value in [("−1000", "0"), ("0", "0.5"), ("1000", "1")]:
        sigmoid.slide("z", z)
        assert f"σ({z}) = {value} " in sigmoid.text + " "


def test_binary_loss(widget):
    loss = widget("2-try-loss")
    assert "−ln 0.1 = 2.303" in loss.text
    loss.slide("p", "0")
    assert "−ln 0 = ∞" in loss.text
    loss.press("y", "0")
    assert "−ln(1 − 0) = 0" in loss.text
    loss.slide("p", "0.8")
    assert "−ln(1 − 0.8) = 1.609" in loss.text
    loss.slide("p", "1")
    assert "= ∞" in loss.text


def test_softmax(widget):
    softmax = widget("3-try-softmax")
    assert "[7.389, 2.718, 1.105] L = −ln 0.659 = 0.417" in softmax.text
    softmax.press("true", "dog")
    assert "−ln 0.242 = 1.42" in softmax.text
    softmax.slide("z1", "1")
    softmax.slide("z3", "1")
    assert "−ln 0.333 = 1.1" in softmax.text
    softmax.slide("z2", "4")
    assert "−ln 0.9094 ≈ 0.0949" in softmax.text


def test_moving_the_weight(widget):
    move = widget("4-try-moving")
    assert "falls from 4 to 2.25" in move.text
    move.press("move", "+0.5")
    assert "rises from 4 to 6.25" in move.text
    move.slide("start", "0")
    assert "falls from 4 to 2.25" in move.text


def test_secant_from_either_side(widget):
    secant = widget("4-try-secant")
    for h, slope in [("1", "5"), ("0.01", "4.01"), ("−0.01", "3.99"), ("−1", "3")]:
        secant.slide("h", h)
        assert f"h = {h}: slope {slope} " in secant.text
        assert "tangent: slope 4 " in secant.text


def test_descent(widget, page):
    descent = widget("4-try-descent")
    assert "w ← 4 − 0.1 × 4 = 3.6" in descent.text
    assert (descent.arrows("green"), descent.arrows("blue")) == (2, 2)
    descent.do("step")
    descent.do("step")
    assert "w ← 3.28 − 0.1 × 2.56 = 3.024" in descent.text
    descent.press("lr", "1.1")
    assert "step 0:" in descent.text and "diverges" in descent.text
    descent.do("step")
    descent.press("start", "0")
    assert "step 0: w = 0, J = 4, J′ = −4" in descent.text
    page.clock.install()
    descent.do("play")
    page.clock.run_for(60_000)
    assert "step 12:" in descent.text
    descent.do("reset")
    assert "step 0:" in descent.text


def test_partial_derivatives(widget):
    partials = widget("5-try-partials")
    assert "= (4, −2)" in partials.text
    assert [partials.arrows(color) for color in ("blue", "purple", "green")] == [2, 2, 2]
    partials.slide("w1", "1")
    partials.slide("w2", "2")
    assert "J(1, 2) = 2" in partials.text and "= (−2, 2)" in partials.text


def test_descent_with_two_weights(widget):
    descent = widget("5-try-descent")
    descent.do("step")
    assert "(3.6, 0.2) − 0.1 × (3.2, −1.6) = ___" in descent.text and "3.28" not in descent.text
    descent.do("step")
    assert "= (3.28, 0.36)" in descent.text
    descent.press("lr", "1.1")
    assert "diverges" in descent.text
    descent.press("lr", "0.3")
    assert "(4, 0) − 0.3 × (4, −2) = " in descent.text
    places = set()
    for step in descent.stops("step"):
        descent.slide("step", step)
        places.add(descent.picture.get_by_text("w₁", exact=True).evaluate("e => e.outerHTML"))
    assert len(places) == 1  # however long the caption grows, the axes stay put


def test_a_weight_changes_the_error(widget):
    weights = widget("6-try-weights")
    stage = weights.root.locator(".explore-stage")
    assert "prediction 9, target 3: the error is 6" in stage.inner_text()
    weights.slide("w22", "0")
    assert "prediction 3, target 3: the error is 0" in stage.inner_text()
    weights.slide("w31", "−1")
    assert "prediction −3, target 3: the error is −6" in stage.inner_text()


def test_every_picture_has_a_name_for_a_screen_reader(english, page):
    page.goto((english.folder / "index.html").as_uri())
    names = page.locator("main img, main svg:visible").evaluate_all(
        "all => all.map((e) => e.alt ?? e.closest('[aria-label]')?.getAttribute('aria-label'))"
    )
    assert len(names) > 60 and all(names)
    assert page.get_by_role("img", name="A plot of σ(z) against z; σ(−2.15) = 0.104").count() == 2


def test_the_backprop_stepper(widget, page):
    stepper, captions = widget("8-arc-by-arc"), []
    stepper.do("next")
    for _ in range(int(stepper.root.locator("input").get_attribute("max")) - 1):
        captions.append(stepper.root.locator(".deck-captions .current").text_content())
        page.keyboard.press("ArrowRight")
    for gradient in ["−5522", "−6903", "−1381", "−423.8", "−9249", "−23.74", "−1.455", "−45.3"]:
        assert any(re.search(f"[=≈] {gradient}$", caption) for caption in captions), gradient
    assert "3600 →" in captions[-1]


def test_on_a_phone(page, lecture):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((lecture.folder / "index.html").as_uri())
    too_wide = """[...document
        .querySelectorAll("html, figure, .arcgrad-table, .arcgrad-explore, nav")]
        .filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.parentElement?.id)"""
    assert page.evaluate(too_wide) == []
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth)")
    assert page.locator(".arcgrad-explore").count() == 9

    shown = "all => all.map((image) => [image.currentSrc, image.clientWidth])"
    for source, width in page.locator("figure img").evaluate_all(shown):
        svg = b64decode(source.partition(",")[2]).decode()
        size = median(map(float, re.findall(r'font-size="([\d.]+)"', svg)))
        assert size * width / float(re.search(r'width="([\d.]+)', svg)[1]) >= 9.5, svg[:400]

    descent = Widget(page, "4-try-descent")
    descent.do("step")
    assert "3.6 − 0.1 × 3.2 = 3.28" in descent.text
    page.locator('nav a[href="#chapter-6"]').click()
    assert 40 < page.locator("#chapter-6 h2").bounding_box()["y"] < 200


def test_korean_needs_no_font_of_the_machine(page, built):
    page.goto((built("ko").folder / "index.html").as_uri())
    page.evaluate("document.fonts.ready")
    tools = page.context.new_cdp_session(page)
    tools.send("DOM.enable")
    tools.send("CSS.enable")
    root = tools.send("DOM.getDocument")["root"]["nodeId"]
    query = {"nodeId": root, "selector": "h1, h3 a, nav a, th, .explore-control > span"}
    korean = 0
    for node in tools.send("DOM.querySelectorAll", query)["nodeIds"]:
        markup = tools.send("DOM.getOuterHTML", {"nodeId": node})["outerHTML"]
        fonts = tools.send("CSS.getPlatformFontsForNode", {"nodeId": node})["fonts"]
        assert all(font["isCustomFont"] for font in fonts), markup
        korean += bool(re.search("[가-힣]", markup))
    assert korean > 100
