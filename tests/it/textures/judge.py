"""Decodes cooked textures with Pillow and texture2ddecoder, and compares them with their sources.

Usage: judge.py SOURCE KTX2 [SOURCE KTX2 ...]. The same texture as DDS is looked for beside KTX2.
"""

import struct
import sys
from pathlib import Path

import numpy as np
import texture2ddecoder
from PIL import Image

ASTC_BLOCKS = [(4, 4), (5, 4), (5, 5), (6, 5), (6, 6), (8, 5), (8, 6), (8, 8), (10, 5), (10, 6), (10, 8), (10, 10),
               (12, 10), (12, 12)]  # fmt: skip
DDS_LUMINANCE = 0x20000
BC7 = (145, 146)
CHANNELS = {139: 1, 141: 2, 153: 1, 155: 2}
BLOCK_DECODERS = {
    (131, 132, 133, 134): texture2ddecoder.decode_bc1,
    (137, 138): texture2ddecoder.decode_bc3,
    (139,): texture2ddecoder.decode_bc4,
    (141,): texture2ddecoder.decode_bc5,
    (143,): texture2ddecoder.decode_bc6,
    BC7: texture2ddecoder.decode_bc7,
    (147, 148): texture2ddecoder.decode_etc2,
    (151, 152): texture2ddecoder.decode_etc2a8,
    (153,): texture2ddecoder.decode_eacr,
    (155,): texture2ddecoder.decode_eacrg,
}


def decode(vk_format, data, width, height):
    """The first image of a level as RGBA."""
    if vk_format in (37, 43):
        return np.frombuffer(data, np.uint8)[: width * height * 4].reshape(height, width, 4)
    if vk_format in (44, 50):
        bgra = data[: width * height * 4]
    elif 157 <= vk_format <= 184:
        bgra = texture2ddecoder.decode_astc(data, width, height, *ASTC_BLOCKS[(vk_format - 157) // 2])
    else:
        bgra = next(each for formats, each in BLOCK_DECODERS.items() if vk_format in formats)(data, width, height)
    return np.frombuffer(bgra, np.uint8).reshape(height, width, 4)[..., [2, 1, 0, 3]]


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.mean((a.astype(float) - b.astype(float)) ** 2), 1e-9))


def pillow(path):
    """RGBA, or None where Pillow cannot tell."""
    try:
        image = Image.open(path)
        if image.mode.startswith("I"):
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return np.asarray(image.convert("RGBA"))
    except (OSError, NotImplementedError):
        return None


def judge(source, cooked):
    file = cooked.read_bytes()
    vk_format, _, width, height, _, _, _, count, scheme = struct.unpack_from("<9I", file, 12)
    if scheme or not vk_format:
        assert file == source.read_bytes(), "supercompressed data must pass through"
        return
    levels = []
    for level in range(count):
        start, length = struct.unpack_from("<2Q", file, 80 + 24 * level)
        levels.append(decode(vk_format, file[start : start + length], max(width >> level, 1), max(height >> level, 1)))

    original = pillow(source)
    as_dds = pillow(cooked.with_suffix(".dds"))
    if source.suffix == ".dds":
        if original is not None and as_dds is not None:
            # Pillow puts luminance in red alone when a header claims RGB as well.
            channels = 1 if struct.unpack_from("<I", source.read_bytes(), 80)[0] & DDS_LUMINANCE else 4
            assert np.array_equal(original[..., :channels], as_dds[..., :channels]), "its texels changed"
    elif not source.suffix.startswith(".ktx"):
        assert count == max(width, height).bit_length(), "its mipmaps are incomplete"
        assert vk_format not in BC7 or np.array_equal(as_dds, levels[0]), "its DDS and KTX2 differ"
        if "Exact" in source.parts:
            assert original is not None and original.shape == levels[0].shape, "Pillow reads it otherwise"
        if original is not None and original.shape == levels[0].shape:
            # Pixel art and test cards put more colours in a block than any format can hold, and
            # so, less badly, does a noisy normal map.
            least = 37 if {"PBR", "Smooth"} & set(source.parts) else 12 if width < 16 else 22
            if "PBR" in source.parts and "_nor" not in source.name.lower():
                least = 45
            if "Exact" in source.parts:
                least = 48
            channels = 4 if {"Alpha", "Exact"} & set(source.parts) else CHANNELS.get(vk_format, 3)
            quality = psnr(original[..., :channels], levels[0][..., :channels])
            assert quality >= least, f"{quality:.1f} dB"


def main():
    paths = [Path(argument) for argument in sys.argv[1:]]
    failures = []
    for source, cooked in zip(paths[::2], paths[1::2]):
        try:
            judge(source, cooked)
        except AssertionError as error:
            failures.append(f"{source}: {error}")
    sys.exit("\n".join(failures) or None)


main()
