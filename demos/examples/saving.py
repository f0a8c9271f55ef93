"""Where the examples put their pictures."""

from pathlib import Path

import viz
from demos.output import filling

FOLDER = Path("arcgrad-examples")


def save(**pictures: viz.Picture) -> None:
    """Write each picture as a PNG under its name. One that you have edited is kept."""
    with filling(FOLDER) as scratch:
        for name, picture in pictures.items():
            picture.save(scratch / f"{name}.png")
    print(f"Saved in {FOLDER}: {', '.join(f'{name}.png' for name in pictures)}")
