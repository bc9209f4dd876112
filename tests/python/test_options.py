import inspect
import pydoc
from pathlib import Path

import pytest

import cstereo


def annotation(row):
    plain = {
        "toggle": "bool",
        "integer": "int",
        "real": "float",
        "choice": "str",
        "rectangle": "tuple[int, int, int, int]",
        "file": "str",
    }[row.type]
    default = getattr(cstereo.Options(), row.name)
    if default is None:
        return plain + " | None"
    return plain + ' | Literal["auto"]' if row.type == "toggle" and default == "auto" else plain


def test_type_checkers_see_every_row():
    stub = Path(cstereo.__file__).with_name("_option_types.pyi").read_text()
    expected = [f"    {row.name}: {annotation(row)} = ..." for row in cstereo.option_table()]
    assert [line for line in stub.splitlines() if line.startswith(" ")] == expected


def test_help_gives_each_default_and_meaning():
    assert inspect.signature(cstereo.Options).parameters["opacity"].default == 0.6
    text = pydoc.plain(pydoc.render_doc(cstereo.Options))
    assert all(f"{row.help}: {row.range}" in text for row in cstereo.option_table())


def test_the_fields_and_defaults_are_the_commands(command, tmp_path):
    path = tmp_path / "settings.yaml"
    command("bench", "--size", "32x16", "--save-config", path)
    keys = [line.split(":")[0] for line in path.read_text().splitlines()]
    assert keys == ["cstereo_settings", *cstereo.Options._fields]
    assert cstereo.Options(**cstereo.read_settings(path)) == cstereo.Options()


def test_a_pipeline_takes_what_a_matcher_refuses():
    options = cstereo.Options(backend="cpu", opacity=0.25, self_calibrate=False)
    assert cstereo.Pipeline(options).settings == options._asdict()
    with pytest.raises(cstereo.OptionError, match="is a setting of Pipeline, not of Matcher"):
        cstereo.Matcher(options)
