import pytest

from _chartbench.errors import InputError
from _chartbench.io.text import open_unicode, read_text

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "t.csv").write_bytes(content)
        return tmp_path / "t.csv"

    return save


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("text", ["k,v\na,1", "k,v\nירושלים,1\n±½,2\n東京😀,3\n"])
def test_unicode_is_read_silently_whatever_encoding_is_given(saved, capsys, text, encoding):
    path = saved(text.encode(encoding))
    with open_unicode(path) as file:
        assert [file.read(), read_text(path), read_text(path, "cp1250")] == [text] * 3
    assert capsys.readouterr().err == ""


def test_a_big_endian_byte_order_mark_is_followed(saved):
    assert read_text(saved("\ufeffk,v\nö,1".encode("utf-16-be"))) == "k,v\nö,1"


@pytest.mark.parametrize(
    ("name", "code_page"),
    [
        *((name, "cp1252") for name in ["Köln", "Été", "Año", "São Paulo", "Zürich €", "m²", "2019–20"]),
        ("Московская область", "cp1251"),
        ("北海道の売上", "cp932"),
        ("北京销售额", "gbk"),
    ],
)
def test_a_code_page_is_guessed_with_a_notice(saved, capsys, name, code_page):
    text = f"City;Sales\r\n{name};5\r\n"
    assert read_text(saved(text.encode(code_page))) == text
    assert f"is read as {code_page}" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "encoding"), [("Łódź", "Windows-1250"), ("Köln", "macintosh")])
def test_a_given_code_page_is_used_without_a_notice(saved, capsys, name, encoding):
    assert read_text(saved(name.encode(encoding)), encoding) == name
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "ascii", "no-such-encoding"])
def test_a_given_encoding_that_does_not_fit_is_not_replaced_by_a_guess(saved, encoding):
    with pytest.raises(InputError, match=f"this is not {encoding} text"):
        read_text(saved("Caf\xe9,1".encode("cp1252")), encoding)


def test_damaged_utf16_is_bad_input(saved):
    with pytest.raises(InputError, match="damaged"), open_unicode(saved("ab".encode("utf-16")[:-1])) as file:
        file.read()
