import os
import subprocess
import sys

import pytest

SCRIPT = """
import nn, viz

model = nn.student_network()
X, y = nn.student_data()
loss = nn.mse_loss(model(X), y)
pictures = {
    "network": viz.network(model, X[0], y[0], highlight=["w11", "b2"], lang="ko"),
    "graph": viz.graph(loss, highlight="w11"),
}
for name, picture in pictures.items():
    for format in set(picture.formats) - {"pptx"}:  # which needs an extra, and is tested apart
        picture.save(f"{name}.{format}")
viz.training_step(model, X[0], y[0], lang="ko").save("step.html")
deck = viz.backprop(loss)
deck.save("backprop.html")
for name in ["two.pdf", "two.gif", "two"]:
    deck[2:4].save(name)
"""


@pytest.mark.slow
def test_two_processes_write_the_same_bytes(tmp_path):
    def written(seed):
        folder = tmp_path / seed
        folder.mkdir()
        environment = os.environ | {"PYTHONHASHSEED": seed}
        subprocess.run([sys.executable, "-c", SCRIPT], cwd=folder, env=environment, check=True)
        return {path.name: path.read_bytes() for path in folder.rglob("*.*")}

    first, second = written("1"), written("2")
    assert len(first) == 18
    assert [name for name in first if first[name] != second[name]] == []
