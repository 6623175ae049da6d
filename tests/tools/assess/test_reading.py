import base64
import gzip
import os
import random
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qrig.core.errors import InputError, QrigError
from qrig.tools.assess.caveats import caveats
from qrig.tools.assess.reading import read_file, read_source

DATA = random.Random(1).randbytes(12_001)


def bell_curve(middle, spread):
    chance = random.Random(1)
    return bytes(round(chance.gauss(middle, spread)) % 256 for _ in DATA)


def in_rows(data, width, form):
    return "".join(f"{form(data[at : at + width])}\n" for at in range(0, len(data), width))


def as_base64(data):
    return base64.b64encode(data).decode()


def as_digits(data):
    return "".join(f"{value:08b}" for value in data)


FORMS = [
    ("hex", bytes.hex),
    ("hex", lambda data: in_rows(data, 30, bytes.hex).upper()),
    ("hex", lambda data: in_rows(data, 5000, bytes.hex)),
    ("hex", lambda data: in_rows(data, 16, lambda row: row.hex(" ", -2))),
    ("hex", lambda data: data.hex(":")),
    ("hex", lambda data: ", ".join(f"0x{value:02x}" for value in data)),
    ("base64", as_base64),
    ("base64", lambda data: base64.encodebytes(data).decode()),
    ("base64", lambda data: in_rows(data, 32, as_base64)),
    ("base64", lambda data: base64.urlsafe_b64encode(data).decode().rstrip("=")),
    ("bits", as_digits),
    ("bits", lambda data: "\n".join(as_digits(data))),
    ("bits", lambda data: in_rows(data, 3, lambda row: ",".join(as_digits(row)))),
]


@pytest.mark.parametrize(("encoding", "form"), FORMS)
@settings(max_examples=4)
@given(
    data=st.builds(
        lambda seed, size: random.Random(seed).randbytes(size),
        st.integers(),
        st.integers(10_000, 10_100),
    ),
    charset=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_text_gives_back_the_samples(tmp_path, encoding, form, data, charset, newline):
    file = tmp_path / "saved.bin"
    file.write_text(form(data), charset, newline=newline)
    reading = read_file(file, 1_000_000, encoding)

    assert reading.samples == (bytes(map(int, as_digits(data))) if encoding == "bits" else data)
    assert (reading.origin.encoding, reading.origin.file_has_more) == (encoding, False)


@pytest.mark.parametrize(("encoding", "form"), [FORMS[0], FORMS[4], FORMS[6]])
def test_a_large_text_is_read_in_part(tmp_path, encoding, form):
    (tmp_path / "large").write_text(form(DATA * 20), "utf-8-sig")
    reading = read_file(tmp_path / "large", 10_000, encoding)
    assert (reading.samples, reading.origin.file_has_more) == (DATA[:10_000], True)


@pytest.mark.parametrize(
    "data",
    [
        DATA,
        b"\xff\xfe" + DATA,
        bytes(value & 127 for value in DATA),
        bytes(value & 1 for value in DATA),
        bytes(value if value < 8 else ord("A") for value in DATA),
        b"U" * 10_000,
        bell_curve(127.5, 20),
        bell_curve(80, 8),
    ],
    ids=["random", "like-a-bom", "7-bit", "1-bit", "nearly-stuck", "stuck", "bell", "low-bell"],
)
def test_binary_is_not_taken_for_text(tmp_path, data):
    (tmp_path / "raw.txt").write_bytes(data)
    assert read_file(tmp_path / "raw.txt", 1_000_000).samples == data


@pytest.mark.parametrize("charset", ["utf-8", "utf-16"])
def test_text_is_decoded_only_when_asked_and_the_result_says_so(tmp_path, charset):
    (file := tmp_path / "saved").write_text(DATA.hex(), charset)
    raw, decoded = (read_file(file, 1_000_000, encoding) for encoding in (None, "hex"))
    assert raw.samples == file.read_bytes()
    file.write_bytes(bell_curve(127.5, 20))
    firsts = [caveats(each, 8, [])[0].code for each in (raw, decoded, read_file(file, 10_000))]
    assert firsts == ["only-characters", "conditioning", "conditioning"]


REFUSED = {
    "decimal": ("hex", "\n".join(map(str, DATA)), "other than pairs"),
    "offsets": ("hex", in_rows(DATA, 16, lambda row: f"0000a0 {row.hex(' ')}"), "line 1, groups"),
    "hex-title": ("hex", f"\nQuantis\n{DATA.hex()}", "line 2, something other than pairs"),
    "base64-title": ("base64", f"data\n{as_base64(DATA)}", "line 1, what looks like a heading"),
    "base64-unpadded": ("base64", "\n".join(textwrap.wrap(as_base64(DATA), 43)), "groups of four"),
    "hex-as-bits": ("bits", DATA.hex(), "other than the digits 0 and 1"),
    "line-noise": ("hex", f"{DATA.hex()}\n\0\x01\n{DATA.hex()}", "line 2"),
    "short": ("hex", DATA[:9999].hex(), "too few samples: 9,999, read as hex"),
    "empty": (None, "", "too few samples: 0"),
}


@pytest.mark.parametrize(("encoding", "text", "cause"), REFUSED.values(), ids=REFUSED)
def test_doubtful_text_is_refused(tmp_path, encoding, text, cause):
    (tmp_path / "saved").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_file(tmp_path / "saved", 1_000_000, encoding)


def test_an_archive_is_refused_unless_it_is_called_binary(tmp_path):
    packed = gzip.compress(DATA)
    (tmp_path / "saved").write_bytes(packed)
    with pytest.raises(InputError, match="Unpack"):
        read_file(tmp_path / "saved", 1_000_000)
    assert read_file(tmp_path / "saved", 1_000_000, "binary").samples == packed


def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="device:PATH"):
        read_file(tmp_path / "pipe", 10_000)


def test_a_source_that_ends_at_once_has_failed_and_is_not_bad_input():
    with pytest.raises(QrigError, match="ended after 12 bytes") as caught:
        read_source("device:noise", 10_000, lambda spec, count: DATA[:12])
    assert not isinstance(caught.value, InputError)
