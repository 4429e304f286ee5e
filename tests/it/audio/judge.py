"""Decodes sources and their cooked WAV files with libsndfile, and compares them.

Usage: judge.py SOURCE WAV [SOURCE WAV ...]
"""

import sys

import numpy as np
import soundfile


def judge(source, cooked):
    (original, rate), (samples, cooked_rate) = (soundfile.read(path, always_2d=True) for path in (source, cooked))
    assert (rate, original.shape[1]) == (cooked_rate, samples.shape[1]), "its rate or channels changed"
    if source.endswith(".mp3"):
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
