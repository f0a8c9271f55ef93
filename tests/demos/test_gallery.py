import re
from pathlib import Path

import pytest
from PIL import Image

from demos import gallery

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.slow
def test_one_command_draws_every_picture_of_the_manual(tmp_path):
    gallery.main(str(tmp_path))
    drawn = {path.name for path in tmp_path.glob("*.png")}
    pages = "".join(page.read_text("utf-8") for page in DOCS.glob("*.md"))
    shown = set(re.findall(r"\]\(gallery/(.+?)\)", pages))
    assert drawn == shown - {"playground.png"}  # which is a screenshot
    assert shown <= {path.name for path in (DOCS / "gallery").glob("*.png")}
    for name in drawn:
        assert (tmp_path / name).stat().st_size < 150_000
        with Image.open(tmp_path / name) as image:
            assert image.size == (1600, 900) and len(image.getcolors()) > 20
