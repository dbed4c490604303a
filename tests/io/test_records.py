import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from _chartbench.errors import InputError
from _chartbench.io import records
from _chartbench.io.records import read_records

RECORDS = [{"name": "Zürich \u2028 東京"}, {"name": "[b]"}]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
LAYOUTS = {
    "lines": "\n".join(LINES),
    "crlf": "\r\n".join(LINES) + "\r\n",
    "cr": "\r".join(LINES),
    "blank lines": "\n \n" + "\n\n\t\n".join(LINES) + "\n\n",
    "joined files": "\n\ufeff".join(LINES) + "\x1a",
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2, ensure_ascii=False),
    "jq": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
}


def read(tmp_path, content):
    path = tmp_path / "records.jsonl"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_records(path, dict))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_and_encoding_change_no_record(tmp_path, layout, encoding):
    assert [record for _, record in read(tmp_path, LAYOUTS[layout].encode(encoding))] == RECORDS


def test_records_of_an_array_know_their_lines(tmp_path):
    assert [line for line, _ in read(tmp_path, "\n" + LAYOUTS["indented array"])] == [3, 6]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{}\n\n{"a": 1,,}\n', "line 3: not valid JSON"),
        ('{}\n{"a": "cut', "line 2: not valid JSON"),
        ('[\n{},\n{"a" 1}\n]', "line 3: not valid JSON"),
        ("[\n{},\n{}\n", "never closed"),
        ("[{}]\n[{}]", "line 2: not valid JSON .Text follows"),
        ("{}\n7\n", "line 2: Expected `object`"),
        (b'{}\n{"a": "Z\xfcrich"}', "line 2: this is not UTF-8"),
        ('{}\n{"a": ' + "[" * 100_000 + "}", "line 2: nested deeper than the limit"),
        ("[" * 100_000, "line 1: nested deeper than the limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_with_its_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_brackets_inside_text_are_no_nesting(tmp_path):
    assert read(tmp_path, json.dumps({"a": "[" * 1000})) == [(1, {"a": "[" * 1000})]


def test_an_overlong_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD_CHARACTERS", 50)
    with pytest.raises(InputError, match="line 2: longer than the limit of 50"):
        read(tmp_path, "{}\n" + json.dumps({"a": "x" * 200}))


def test_half_an_emoji_becomes_a_replacement_character(tmp_path):
    assert read(tmp_path, '{"a": "ok \\ud83d"}') == [(1, {"a": "ok \ufffd"})]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.binary(max_size=30) | st.text('{}[]",:\n\\a1 \x00', max_size=30))
def test_any_content_is_read_or_refused_as_bad_input(tmp_path_factory, content):
    try:
        found = read(tmp_path_factory.getbasetemp(), content)
    except InputError:
        return
    assert all(isinstance(record, dict) for _, record in found)
