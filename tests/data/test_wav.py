"""Reading WAV files, which the tests write with the standard library or byte by byte."""

import struct
import wave
from contextlib import suppress

import numpy as np
import pytest

from tsir_ref.data import Dataset, load, series


def write_pcm(path, values, sample_rate=100, byte_width=2):
    """Write (channels, length) values in [-1, 1)."""
    full_scale = 2 ** (8 * byte_width - 1)
    offset = 128 if byte_width == 1 else 0
    integers = [int(value * full_scale) + offset for value in np.transpose(values).flat]
    frames = [number.to_bytes(byte_width, "little", signed=byte_width > 1) for number in integers]
    with wave.open(str(path), "wb") as file:
        file.setparams((len(values), byte_width, sample_rate, 0, "NONE", ""))
        file.writeframes(b"".join(frames))
    return path


def build_wav(format_tag, byte_width, data, sample_rate=100, extra_chunk=b""):
    fields = format_tag, 1, sample_rate, sample_rate * byte_width, byte_width, 8 * byte_width
    body = b"WAVEfmt " + struct.pack("<IHHIIHH", 16, *fields) + extra_chunk
    body += b"data" + struct.pack("<I", len(data)) + data
    return b"RIFF" + struct.pack("<I", len(body)) + body


def draw_values(channel_count, length=40):
    """Multiples of 1/128, which every bit depth holds exactly."""
    return np.random.default_rng(0).integers(-128, 128, (channel_count, length)) / 128


@pytest.mark.parametrize("byte_width", [1, 2, 3, 4])
@pytest.mark.parametrize("channel_count", [1, 2, 70])
def test_bit_depth_does_not_change_the_values(tmp_path, byte_width, channel_count):
    values = draw_values(channel_count)
    data = load(write_pcm(tmp_path / "a.WAV", values, 8000, byte_width))
    np.testing.assert_array_equal(data.X, [values.squeeze()], strict=True)
    assert data.sample_rate == 8000
    assert data.y is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("byte_width", [4, 8])
def test_float_samples_are_unscaled_and_metadata_is_skipped(read_text, byte_width):
    values = np.array([0.5, -0.25, 1.5], f"<f{byte_width}")
    content = build_wav(3, byte_width, values.tobytes(), extra_chunk=b"bext\2\0\0\0ab")
    assert read_text(content, "a.wav").X.tolist() == [[0.5, -0.25, 1.5]]


def test_channels_that_resemble_a_clock_or_a_label_stay_channels(tmp_path):
    values = np.array([np.arange(64) / 64, np.repeat([0, -1, 0, -1], 16), np.zeros(64)])
    path = write_pcm(tmp_path / "a.wav", values)
    like = Dataset(np.ones((2, 64)), np.array([0, -1]))
    for options in {}, {"layout": "wide"}, {"like": like}:
        data = load(path, **options)
        np.testing.assert_array_equal(data.X, [values])
        assert data.y is None
    data = load(path, like=like, channels=1)
    np.testing.assert_array_equal(data.X, values[:1])
    assert data.y is None


def test_channels_and_cut_select_samples(tmp_path):
    values = draw_values(3, 450)
    data = load(write_pcm(tmp_path / "a.wav", values), channels=[3, 1], cut="2s")
    np.testing.assert_array_equal(data.X, [values[[2, 0], :200], values[[2, 0], 200:400]])


@pytest.mark.parametrize(
    "options", [{"sample_rate": 100}, {"like": Dataset(np.ones((1, 100)), sample_rate=100)}]
)
def test_audio_is_resampled_to_the_requested_rate(tmp_path, options):
    values = np.sin(2 * np.pi * 3 * np.arange(400) / 400) / 2
    data = load(write_pcm(tmp_path / "a.wav", [values], 400), **options)
    assert data.sample_rate == 100
    np.testing.assert_allclose(data.X[0, 10:-10], values[::4][10:-10], atol=0.005)


def test_a_file_written_to_a_pipe_loads(read_text):
    content = bytearray(build_wav(1, 2, struct.pack("<2h", 16384, -8192)))
    content[4:8] = b"\xff" * 4
    content[40:44] = b"\xff" * 4
    assert read_text(bytes(content), "a.wav").X.tolist() == [[0.5, -0.25]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"time,x\n0,1\n", "not a readable WAV file"),
        (build_wav(7, 1, bytes(8)), "uncompressed.*MULAW"),
        (build_wav(1, 2, bytes(80))[:-20], "truncated"),
        (build_wav(1, 2, b""), "no samples"),
        (build_wav(1, 2, bytes(8), sample_rate=0), "0 Hz"),
    ],
)
def test_bad_files_are_refused(read_text, content, message):
    with pytest.raises(ValueError, match=rf"a\.wav: .*{message}"):
        read_text(content, "a.wav")


def test_a_corrupt_header_raises_only_value_error(read_text):
    content = build_wav(1, 2, bytes(range(24)))
    for index in range(44):
        with pytest.raises(ValueError, match=r"a\.wav"):
            read_text(content[:index], "a.wav")
        for byte in b"\0", b"\3", b"\xff":
            with suppress(ValueError):
                read_text(content[:index] + byte + content[index + 1 :], "a.wav")


def test_the_value_limit_applies(tmp_path, monkeypatch):
    monkeypatch.setattr(series, "MAX_VALUES", 50)
    with pytest.raises(ValueError, match="80 values; the limit is 50"):
        load(write_pcm(tmp_path / "a.wav", draw_values(2)))
