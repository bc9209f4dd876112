"""Maps in colour, and sheets of them."""

from __future__ import annotations

from typing import Sequence

import numpy as np
from hazards import Pixels
from PIL import Image, ImageDraw, ImageFont
from scores import PX

GAP = 4


def coloured(result: Pixels, palette: Pixels, near_px: float) -> Image.Image:
    """Red is `near_px`, and black has no value."""
    index = (result * (255 / (near_px * PX))).clip(max=255).astype(np.uint8)
    return Image.fromarray(palette[index] * (result > 0)[..., None])


def grey(image: Pixels) -> Image.Image:
    """A deep image is scaled so that its brightest pixel is white."""
    if image.itemsize > 1:
        image = (image * (255 / max(image.max(), 1))).astype(np.uint8)
    return Image.fromarray(image).convert("RGB")


def sheet(tiles: Sequence[tuple[str, Image.Image]], columns: int, width: int) -> Image.Image:
    """Pictures of one shape, each scaled to `width`, with their labels."""
    height = width * tiles[0][1].height // tiles[0][1].width
    rows = -(-len(tiles) // columns)
    page = Image.new("RGB", (columns * (width + GAP) - GAP, rows * (height + GAP) - GAP), "white")
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(18)
    for i, (label, picture) in enumerate(tiles):
        x, y = i % columns * (width + GAP), i // columns * (height + GAP)
        page.paste(picture.resize((width, height), Image.Resampling.BOX), (x, y))
        if label:
            draw.rectangle((x, y, x + draw.textlength(label, font) + 12, y + 26), "white")
            draw.text((x + 6, y + 2), label, "black", font)
    return page
