import pytest

from _chartbench.errors import InputError
from _chartbench.prompts.builder import build_prompt
from _chartbench.prompts.templates import UNIFIED


def fill(directory, kind="pie"):
    return build_prompt(kind, ["Größe"], ["A", "B"], directory=directory)


def test_a_folders_file_for_the_type_comes_before_its_unified_file(tmp_path):
    (tmp_path / "chart_types").mkdir()
    (tmp_path / "chart_types" / "pie.txt").write_text("{num_series} by {num_categories}")
    (tmp_path / UNIFIED).write_text("{series_names}: {categories}")
    assert fill(tmp_path) == "1 by 2"
    assert fill(tmp_path, "box") == fill(tmp_path, None) == '"Größe": "A", "B"'


def test_a_type_that_the_folder_lacks_gets_our_prompt_with_a_notice(tmp_path, capsys):
    (tmp_path / "pie.txt").write_text("Mine")
    assert fill(tmp_path, "box") == fill(None, "box")
    assert "no template for box" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_template_may_be_saved_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / UNIFIED).write_bytes("Lies für\r\n{series_names}\r\n".encode(encoding))
    assert fill(tmp_path) == 'Lies für\n"Größe"'


@pytest.mark.parametrize(
    ("template", "sent"),
    [
        ('{"values": [[1]]}', '{"values": [[1]]}'),
        (r"\boxed{answer}", r"\boxed{answer}"),
        ("{{title}}", "{title}"),
        ("{{ num_series }}", "1"),
    ],
)
def test_braces_that_are_no_placeholder_are_sent_as_text(tmp_path, template, sent):
    (tmp_path / UNIFIED).write_text(template)
    assert fill(tmp_path) == sent


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Read.\n{values}", r"line 2: unknown placeholder \{values\}"),
        (b" \n", "is empty"),
        (b"Read.\nf\xfcr", "line 2: this is not UTF-8"),
        (b"PK\3\4\0\0", "not UTF-8"),
        (b"x" * 100_001, "100,000 bytes at most"),
    ],
    ids=range(5),
)
def test_an_unusable_template_is_bad_input(tmp_path, content, message):
    (tmp_path / UNIFIED).write_bytes(content)
    with pytest.raises(InputError, match=message):
        fill(tmp_path)


def test_a_wrong_folder_is_not_silently_replaced_by_ours(tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        fill(tmp_path / "absent")
    (tmp_path / "notes.txt").write_text("No prompt")
    with pytest.raises(InputError, match="no prompt template found"):
        fill(tmp_path)
