import pytest

import viz


def test_a_misspelt_key_is_named_and_a_new_one_is_kept(tmp_path):
    file = tmp_path / "fr.toml"
    file.write_text('[network]\nhiden = "couche cachée"\n', encoding="utf-8")
    with pytest.raises(ValueError, match=r"'hiden'\. Did you mean 'hidden'"):
        viz.words(file)
    file.write_text('[network]\ngreeting = "bonjour"\n', encoding="utf-8")
    assert viz.words(file)["network"]["greeting"] == "bonjour"
