import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import autodiff as ad
import nn
from demos.examples import cnn, digits, moons, through_time, transformer, vanishing, xor


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def percent(output):
    return float(output.split("Right on ")[1].split("%")[0])


def test_xor_runs_as_a_module_and_keeps_an_edited_picture(tmp_path):
    picture = tmp_path / "arcgrad-examples" / "xor.png"
    picture.parent.mkdir()
    picture.write_text("mine")
    command = [sys.executable, "-W", "error", "-m", "demos.examples.xor"]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert [round(float(line.split()[-1])) for line in output.splitlines()[:4]] == xor.y
    assert picture.read_text() == "mine"
    with Image.open(picture.with_stem("xor.new")) as image:
        assert image.size == (1920, 1080)


def test_xor_is_seeded():
    assert xor.train()([0, 1]).data == xor.train()([0, 1]).data


def test_moons_generalises(capsys):
    moons.main()
    assert percent(capsys.readouterr().out) >= 97


def test_digits_reach_97_percent_on_held_out_images(capsys):
    pytest.importorskip("sklearn")
    X, _, X_test, _ = digits.data(0)
    assert not {row.tobytes() for row in X} & {row.tobytes() for row in X_test}
    digits.main()
    assert percent(capsys.readouterr().out) >= 97


def test_gradients_vanish_under_sigmoid_and_not_under_relu(tmp_path):
    sigmoid, relu = map(vanishing.gradient_sizes, (ad.sigmoid, ad.relu))
    assert sigmoid[-1] < 1e-4 * sigmoid[0]
    assert relu[-1] > 0.1 * relu[0]
    vanishing.main()
    assert (tmp_path / "arcgrad-examples" / "vanishing.png").exists()


def test_the_cnn_reaches_97_percent(capsys, tmp_path):
    pytest.importorskip("sklearn")
    cnn.main()
    assert percent(capsys.readouterr().out) >= 97
    assert (tmp_path / "arcgrad-examples" / "cnn.png").exists()


def test_the_gradient_fades_by_the_weight_times_the_slope(capsys, tmp_path):
    through_time.main()
    printed = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()[:-1]]
    h = np.ravel([state.data for state in through_time.unrolled(0.5)])
    assert printed[:-1] == pytest.approx(printed[1:] * (0.5 * (1 - h[1:] ** 2)), abs=1e-3)
    assert 0 < printed[0] < printed[-1] / 50
    assert (tmp_path / "arcgrad-examples" / "through_time.png").exists()


@pytest.mark.slow
def test_transformer_learns_its_text(capsys):
    transformer.main()
    assert capsys.readouterr().out.startswith(transformer.TEXT[:60])


def test_transformer_cannot_see_ahead():
    model = transformer.Transformer(np.random.default_rng(0))
    one, other = (model(transformer.encode(text)[None]).data[0] for text in ("a node", "a note"))
    np.testing.assert_array_equal(one[:4], other[:4])
    assert not np.allclose(one[5], other[5])
    nn.cross_entropy(
        model(transformer.encode("a nod")[None]), [transformer.encode(" node")]
    ).backward()
    assert all(np.isfinite(p.grad).all() for p in model.parameters())
