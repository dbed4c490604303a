import pytest

from _chartbench.errors import InputError
from _chartbench.runners.store.journal import Entry, Journal


def entry(name, response="42 µ"):
    return Entry(sample_id=name, request_id=name, model="m", response=response)


@pytest.fixture
def path(tmp_path):
    journal = Journal(tmp_path / "raw_responses.jsonl")
    journal.append(entry("a"))
    journal.append(entry("b"))
    return journal.path


def test_a_file_cut_at_any_byte_keeps_its_whole_entries_and_can_grow(path, capsys):
    content = path.read_bytes()
    first_end = content.index(b"\n")
    for size in range(len(content)):
        path.write_bytes(content[:size])
        Journal(path).append(entry("c"))

        whole = ["a"] * (size >= first_end) + ["b"] * (size >= len(content) - 1)
        assert list(Journal(path).history.latest) == [*whole, "c"]
    assert not capsys.readouterr().err


def test_a_damaged_line_is_named_and_costs_only_its_own_reply(path, capsys):
    first, second = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(first[:20] + b"\xff\n" + b"\0" * 50 + second)

    assert list(Journal(path).history.latest) == ["b"]
    assert "line 1" in capsys.readouterr().err


@pytest.mark.parametrize(
    "saved_again",
    [
        lambda content: content.replace(b"\n", b"\r"),
        lambda content: b"[" + b",".join(content.splitlines()) + b"]",
        lambda content: content.decode().encode("utf-16"),
    ],
    ids=["carriage returns", "array", "UTF-16"],
)
def test_a_log_saved_in_another_form_is_refused_and_not_requested_again(path, saved_again):
    path.write_bytes(saved_again(path.read_bytes()))

    with pytest.raises(InputError, match="no line of this response log can be read"):
        Journal(path)


def test_an_unreadable_ending_that_no_crash_could_leave_is_never_cut_off(path):
    first, second = path.read_bytes().splitlines()
    content = first + b"\n" + second + b"\r" + second
    path.write_bytes(content)

    Journal(path).append(entry("c"))

    assert path.read_bytes().startswith(content + b"\n")


def test_whole_numbers_may_have_a_point_and_a_reply_stays_text(path):
    path.write_text(
        '{"sample_id": "a", "request_id": "a", "model": "m", "response": "null", "attempts": 2.0}'
    )

    [read] = Journal(path).history.replies

    assert (read.response, read.attempts) == ("null", 2)


def test_a_later_failure_never_displaces_a_reply(path):
    Journal(path).append(entry("a", response=None))

    assert Journal(path).history.results["a"].text == "42 µ"


def test_a_log_of_a_later_release_is_refused_and_not_requested_again(path):
    path.write_text('{"format_version": 2, "reply": {}}\n')

    with pytest.raises(InputError, match="Upgrade"):
        Journal(path)


def test_a_long_reply_stays_on_disk_until_it_is_looked_up(path):
    text = "é" * 20_000
    writer = Journal(path)
    writer.append(entry("c", text))
    writer.append(entry("d", text + "!"))

    for history in (writer.history, Journal(path).history):
        assert len(history.latest["d"].response) < 1000
        assert [history.results[name].text for name in "acd"] == ["42 µ", text, text + "!"]
