"""Chapter 3: cat, dog or cow, with softmax and cross-entropy."""

import autodiff as ad
import nn
import viz
from demos.lecture import Chapter, publish

IMAGE = [1, 2]  # two features stand for its pixels
WEIGHTS = [
    [[0.6, 0.2], [-0.4, 0.7], [0.3, 0.1]],
    [[1.5, 0.2, 0.6], [-0.3, 1.1, 0.4], [0.2, -0.5, 0.8]],
]
SCORES = [2.0, 1.0, 0.1]
SCORE_STOPS = [-2, 0.1, 1, 2, 4]
PROBABILITIES = [[0.8, 0.1, 0.1], [0.2, 0.7, 0.1], [0.3, 0.3, 0.4], [0.9, 0.1, 0.1]]
ONE_HOT = [[1, 0, 0], [0, 1, 0], [0, 1, 0], [1, 0, 0]]

SOFTMAX = r"$p_k = \exp(z_k) \; / \; \Sigma_j \exp(z_j)$"
LOSS = r"$L = -\sum_k \, y_k \ln p_k$"


def chapter(lang: str) -> Chapter:
    c = Chapter(3, "three-classes", lang)
    animals = [c.say("cat"), c.say("dog"), c.say("cow")]

    model = nn.MLP.from_weights(WEIGHTS, activation="relu", output="softmax")
    network = viz.network(model, IMAGE, names=(["x₁", "x₂"], animals), digits=3, **c.wide)
    c.topic("three-output-network", network)

    def softmax_table(scores: list[float], digits: int) -> viz.Table:
        headers = [c.say("class"), c.say("class_score"), "exp(z)", c.say("probability")]
        exponentials, probabilities = ad.exp(scores), ad.softmax(scores)
        rows = list(zip(animals, scores, exponentials, probabilities))
        total = (c.say("sum"), None, ad.sum(exponentials), ad.sum(probabilities))
        return viz.Table(headers, [*rows, total], digits=digits, lang=lang)

    c.topic("softmax-table", softmax_table(SCORES, digits=5), softmax=SOFTMAX)
    c.topic("cross-entropy", loss=LOSS, one_hot=ONE_HOT[0], animal=animals[ONE_HOT[0].index(1)])

    def classify(z1: float, z2: float, z3: float, true: int) -> list[viz.Picture | viz.Table | str]:
        scores = [z1, z2, z3]
        p = ad.softmax(scores)
        loss = nn.cross_entropy(ad.Value(scores), true).data
        return [
            softmax_table(scores, digits=4),
            viz.bars(p, animals, highlight=true, ylim=(0, 1.15), size=(6, 4), lang=lang),
            f"L = −ln {ad.number(p[true])} = {ad.number(loss)}",
        ]

    z1, z2, z3 = (viz.Slider(SCORE_STOPS, name, z) for name, z in zip(animals, SCORES))
    true = viz.Buttons({name: k for k, name in enumerate(animals)}, c.say("true_class"))
    c.topic("try-softmax", viz.explore(classify, z1=z1, z2=z2, z3=z3, true=true))

    images = [c.say("image", n=n) for n in range(1, len(PROBABILITIES) + 1)]
    loss = nn.categorical_cross_entropy
    table = viz.loss_table(PROBABILITIES, ONE_HOT, loss, names=images, classes=animals, lang=lang)
    c.topic("cross-entropy-table", table, total=ad.sum(PROBABILITIES[-1]))
    return c


if __name__ == "__main__":
    publish([chapter], out="lecture-three-classes", lang="en")
