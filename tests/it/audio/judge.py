"""Decodes sources and their cooked WAV or Ogg files with libsndfile, and compares them.

Usage: judge.py SOURCE COOKED [SOURCE COOKED ...]
"""

import sys

import numpy as np
import soundfile

# The speakers of each channel count: as Vorbis orders them (section 4.3.9 of its specification), and as WAV does.
VORBIS_SPEAKERS = {3: "L C R", 5: "L C R BL BR", 6: "L C R BL BR LFE", 7: "L C R SL SR BC LFE"}
VORBIS_SPEAKERS[8] = "L C R SL SR BL BR LFE"
WAV_SPEAKERS = ["L", "R", "C", "LFE", "BL", "BR", "BC", "SL", "SR"]


def read(path):
    """The samples, with their channels in WAV's order, and the rate."""
    samples, rate = soundfile.read(path, always_2d=True)
    if path.endswith(".ogg") and samples.shape[1] in VORBIS_SPEAKERS:
        speakers = VORBIS_SPEAKERS[samples.shape[1]].split()
        samples = samples[:, [speakers.index(name) for name in WAV_SPEAKERS if name in speakers]]
    return samples, rate


def judge(source, cooked):
    (original, rate), (samples, cooked_rate) = read(source), read(cooked)
    assert (rate, original.shape[1]) == (cooked_rate, samples.shape[1]), "its rate or channels changed"
    if cooked.endswith(".ogg"):
        assert len(original) == len(samples), f"{len(samples)} frames, not {len(original)}"
        ratios = 10 * np.log10(np.sum(original**2, axis=0) / np.sum((original - samples) ** 2, axis=0))
        assert ratios.min() > 15, f"its channels' signal-to-noise ratios are {ratios} dB"
    elif source.endswith(".mp3"):
        # Decoders differ in how much of an untagged file's silent start they drop.
        assert abs(len(original) - len(samples)) <= 2304, f"{len(samples)} frames, not {len(original)}"
        assert abs(np.sum(samples**2) / np.sum(original.clip(-1, 1) ** 2) - 1) < 0.01, "its loudness changed"
    else:
        assert len(original) == len(samples), f"{len(samples)} frames, not {len(original)}"
        tolerance = 2**-14 if source.endswith(".ogg") else 0
        assert np.abs(original.clip(-1, 1) - samples).max() <= tolerance, "its samples changed"


def main():
    failures = []
    for source, cooked in zip(sys.argv[1::2], sys.argv[2::2]):
        try:
            judge(source, cooked)
        except AssertionError as error:
            failures.append(f"{source}: {error}")
    sys.exit("\n".join(failures) or None)


main()
