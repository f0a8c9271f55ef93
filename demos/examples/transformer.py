"""A one-block transformer that learns a short text, a character at a time, and recites it.

The text is so short that the model memorises it: this shows the machinery, not language.
"""

import random

import numpy as np

import autodiff as ad
import nn
import viz
from demos.examples.saving import save

TEXT = (
    "a number walks forward through the graph, and each node keeps a note of what it saw. "
    "at the far end the loss says how wrong the answer was. "
    "then the blame walks back along the same arcs, and every weight learns its share. "
    "each takes one small step downhill, and the walk begins again. "
)
ALPHABET = sorted(set(TEXT))
CONTEXT, WIDTH, HEADS = 16, 32, 4


def encode(text: str) -> np.ndarray:
    return np.array([ALPHABET.index(character) for character in text])


def normalised(x: ad.Value) -> ad.Value:
    return (x - x.mean(-1, keepdims=True)) / ad.sqrt(x.var(-1, keepdims=True) + 1e-5)


class Attention(nn.Module):
    """Each position takes a weighted mean of itself and the positions before it."""

    def __init__(self) -> None:
        self.query, self.key, self.value, self.mix = (nn.Linear(WIDTH, WIDTH) for _ in range(4))

    def forward(self, x: ad.Value) -> ad.Value:
        batch, length, _ = x.shape
        q, k, v = (
            layer(x).reshape(batch, length, HEADS, -1).transpose(0, 2, 1, 3)
            for layer in (self.query, self.key, self.value)
        )
        scores = q @ k.transpose(0, 1, 3, 2) / np.sqrt(WIDTH / HEADS)
        is_past = np.tri(length, dtype=bool)
        attention = ad.softmax(ad.where(is_past, scores, -np.inf))
        return self.mix((attention @ v).transpose(0, 2, 1, 3).reshape(x.shape))


class Transformer(nn.Module):
    def __init__(self, rng: np.random.Generator) -> None:
        self.characters = nn.Parameter(rng.normal(0, 0.3, (len(ALPHABET), WIDTH)))
        self.positions = nn.Parameter(rng.normal(0, 0.3, (CONTEXT, WIDTH)))
        self.attention = Attention()
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 64), nn.ReLU(), nn.Linear(64, WIDTH))
        self.scores = nn.Linear(WIDTH, len(ALPHABET))

    def forward(self, codes: np.ndarray) -> ad.Value:
        """For each position of each row, a score for every character that could come next."""
        x = self.characters[codes] + self.positions[: codes.shape[1]]
        x = x + self.attention(normalised(x))
        x = x + self.mlp(normalised(x))
        return self.scores(normalised(x))


def train(epochs: int = 30, seed: int = 0) -> tuple[Transformer, nn.History]:
    random.seed(seed)
    model = Transformer(np.random.default_rng(seed))
    windows = np.lib.stride_tricks.sliding_window_view(encode(TEXT), CONTEXT + 1)
    X, y = windows[:, :-1], windows[:, 1:]  # the target is the same text, one character on
    optimizer = nn.Adam(model.parameters(), lr=0.005)
    return model, nn.fit(model, X, y, nn.cross_entropy, optimizer, epochs, batch_size=16, seed=seed)


def recite(model: Transformer, text: str, length: int) -> str:
    """Go on from `text`, always with the likeliest character."""
    with ad.no_grad():
        while len(text) < length:
            scores = model(encode(text[-CONTEXT:])[None])
            text += ALPHABET[scores.data[0, -1].argmax()]
    return text


def main() -> None:
    model, history = train()
    print(recite(model, "a number", len(TEXT)))
    save(transformer=viz.loss_curve(history, title="Cross-entropy of the next character"))


if __name__ == "__main__":
    main()
