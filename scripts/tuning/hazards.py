"""The hard cases: what a robot meets and a benchmark leaves out, made from pairs with ground truth.

Each takes a scene and gives the changed one, or None if the scene has nothing of that kind. Its
docstring is its description in docs/accuracy.md.
"""

from __future__ import annotations

from typing import Any, Callable, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Pixels = NDArray[Any]
Random = np.random.Generator


class Scene(NamedTuple):
    left: Pixels
    right: Pixels
    truth: Pixels  # In pixels, and 0 where it is unknown.
    mask: NDArray[np.bool_]  # The pixels that are scored.
    white: int = 255


def each_view(scene: Scene, change: Callable[[Pixels], Pixels], white: int = 255) -> Scene:
    return scene._replace(left=change(scene.left), right=change(scene.right), white=white)


def surface(shape: tuple[int, int], random: Random, contrast: float) -> Pixels:
    grain = sum(s * ndimage.gaussian_filter(random.normal(size=shape), s) for s in (1, 2, 5))
    return np.asarray(random.uniform(50, 200) + contrast * grain / grain.std())


def put_in_front(scene: Scene, cover: Pixels, paint: Pixels, disparity: int) -> Scene:
    """Adds a flat object. `cover` (0 to 1) and `paint` are as the left camera sees it."""

    def moved(layer: Pixels) -> Pixels:
        return np.pad(layer[:, disparity:], ((0, 0), (0, disparity)))

    def grain() -> Pixels:  # each camera has its own noise
        return np.asarray(noise_source.normal(0, 1.5, cover.shape))

    noise_source = np.random.default_rng(disparity)
    left = scene.left + cover * (paint + grain() - scene.left)
    right = scene.right + moved(cover) * (moved(paint) + grain() - scene.right)
    seen = (cover > 0.9) & (np.arange(cover.shape[1]) >= disparity)
    return Scene(left, right, np.where(cover > 0.1, disparity, scene.truth), scene.mask | seen)


def nearer_than(scene: Scene, cover: Pixels, random: Random) -> int:
    behind = scene.truth[cover > 0].max(initial=10)
    return int(min(behind + random.uniform(8, 24), 122))


def unmasked(scene: Scene) -> Scene:
    return scene._replace(mask=np.zeros_like(scene.mask))


def clean(scene: Scene, random: Random) -> Scene:
    """The pair as it is."""
    return scene


def thin(scene: Scene, random: Random) -> Scene | None:
    """The scene's own branches, legs and wires: under 9 px wide, 4 px in front of both sides."""
    known = np.where(scene.truth > 0, scene.truth, np.inf)
    mask = scene.mask & (scene.truth - ndimage.grey_opening(known, 9) > 4)
    return scene._replace(mask=mask) if mask.sum() > 300 else None


def relief(scene: Scene, random: Random) -> Scene | None:
    """The scene's own small things, under 21 px wide, that stand only 1.5 to 4 px out."""
    if (scene.truth > 0).mean() < 0.6:
        return None
    known = np.where(scene.truth > 0, scene.truth, np.inf)
    with np.errstate(invalid="ignore"):
        height = scene.truth - ndimage.grey_opening(known, 21)
    mask = scene.mask & (height > 1.5) & (height < 4)
    return scene._replace(mask=mask) if mask.sum() > 300 else None


def steps(scene: Scene, random: Random) -> Scene:
    """Added boxes of 10 to 28 px, 2 to 4 px in front of a wall: a far obstacle, or a kerb."""
    wall = middle(scene)
    distance = min(nearer_than(scene, wall, random), 118)
    scene = unmasked(put_in_front(scene, wall, surface(wall.shape, random, 14), distance))
    rows, columns = np.nonzero(wall)
    for step in 2, 3, 4:
        cover = np.zeros_like(wall)
        for top in range(rows.min() + 12, rows.max() - 40, 48):
            for left in range(columns.min() + 12 + 48 * (step - 2), columns.max() - 40, 144):
                height, width = random.integers(10, 29, 2)
                cover[top : top + height, left : left + width] = 1
        scene = put_in_front(scene, cover, surface(wall.shape, random, 14), distance + step)
    return scene


def rods(scene: Scene, random: Random) -> Scene:
    """Added rods of 3 to 8 px, at every angle from level to upright."""
    height, width = scene.truth.shape
    y, x = np.mgrid[:height, :width]
    scene = unmasked(scene)
    for i, degrees in enumerate(random.permutation([0, 20, -45, 45, -70, 90])):
        u = x - width * (0.35 + 0.25 * (i % 3))
        v = y - height * (0.25 + 0.45 * (i // 3))
        c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        across = np.clip(random.choice([3, 4, 5, 6, 8]) / 2 + 0.5 - np.abs(v * c - u * s), 0, 1)
        cover = across * (np.abs(u * c + v * s) < min(width / 9, height / 5))
        paint = surface(cover.shape, random, 14)
        scene = put_in_front(scene, cover, paint, nearer_than(scene, cover, random))
    return scene


def middle(scene: Scene) -> Pixels:
    height, width = scene.truth.shape
    cover = np.zeros((height, width))
    cover[height // 4 : 3 * height // 4, 2 * width // 5 : 4 * width // 5] = 1
    return cover


def fence(scene: Scene, random: Random) -> Scene:
    """Added pickets, all equal. Each has several perfect matches; only the ends tell which."""
    period = int(random.integers(14, 30))
    column = np.arange(scene.truth.shape[1]) % period
    cover = middle(scene) * (column < period // 2)
    paint = surface((cover.shape[0], period), random, 6)[:, column]
    return put_in_front(unmasked(scene), cover, paint, nearer_than(scene, cover, random))


def near(scene: Scene, random: Random) -> Scene:
    """An added object at 135 to 164 px, past 128 disparities. It should get no value."""
    paint = np.roll(scene.left[::-1, ::-1], int(random.integers(200)), axis=1)
    return put_in_front(unmasked(scene), middle(scene), paint, int(random.integers(135, 165)))


def near_auto(scene: Scene, random: Random) -> Scene:
    """The same object, with the default range. It should be measured."""
    return near(scene, random)


def wall(scene: Scene, random: Random) -> Scene:
    """A flat, textured wall that turns away by 2 px in 100, under noise of 1.5 grey levels."""
    paint = surface(scene.truth.shape, random, 14)
    y, x = np.mgrid[: paint.shape[0], : paint.shape[1]]
    start = random.uniform(10, 40)
    seen_at = (x + start + 0.005 * y) / 0.98
    flat = Scene(
        paint,
        ndimage.map_coordinates(paint, [y, seen_at], mode="nearest"),
        start + 0.02 * x + 0.005 * y,
        middle(scene) > 0,
    )
    return each_view(flat, lambda view: view + random.normal(0, 1.5, view.shape))


def floor(scene: Scene, random: Random) -> Scene:
    """The scene as a pattern on the floor under a low camera: 0.25 to 0.6 px more in each row."""
    y, x = np.mgrid[: scene.truth.shape[0], : scene.truth.shape[1]]
    slope = random.uniform(0.25, 0.6)
    truth = np.maximum(90 - slope * (y.max() - y), 4)
    right = ndimage.map_coordinates(scene.left, [y, x + truth], mode="nearest")
    flat = Scene(scene.left, right, truth, (truth > 6) & (x > truth + 4))
    return each_view(flat, lambda view: view + random.normal(0, 1.5, view.shape))


def bars(scene: Scene, random: Random) -> Scene:
    """Added plain, level bars of 8 to 24 px. They cannot be measured, and should get no value."""
    cover = np.zeros(scene.truth.shape)
    for top in range(40, len(cover) - 60, 90):
        cover[top : top + random.integers(8, 25)] = 1
    paint = np.full(cover.shape, random.uniform(40, 220))
    return put_in_front(unmasked(scene), cover, paint, nearer_than(scene, cover, random))


def ceiling(scene: Scene, random: Random) -> Scene:
    """Only a plain ceiling, under each lens's vignette. It should get no value."""
    y, x = np.mgrid[: scene.truth.shape[0], : scene.truth.shape[1]] / scene.truth.shape[1]
    grey, fall, sigma = random.uniform((120, 0.5, 1), (220, 1.3, 2.5))

    def shade(view: Pixels) -> Pixels:
        radius = np.hypot(x - random.uniform(0.49, 0.51), y - y.mean())
        return np.asarray(grey * (1 - fall * radius**2) + random.normal(0, sigma, view.shape))

    truth = np.full(x.shape, random.uniform(15, 40))
    return each_view(scene._replace(truth=truth, mask=truth > 0), shade)


def stripes(scene: Scene, random: Random) -> Scene:
    """The top third is a far wall of even stripes, which match just as well much nearer."""
    y, x = np.mgrid[: scene.truth.shape[0], : scene.truth.shape[1]]
    period, disparity, sharpness = random.uniform((9, 2, 1), (26, 6, 4))
    top = y < y.max() / 3

    def painted(view: Pixels, shift: float) -> Pixels:
        wave = np.tanh(sharpness * np.sin(2 * np.pi * (x + shift) / period))
        return np.where(top, 140 + 50 * wave + random.normal(0, 1.5, view.shape), view)

    truth = np.where(top, disparity, scene.truth)
    return Scene(painted(scene.left, 0), painted(scene.right, disparity), truth, top)


def noise(scene: Scene, random: Random) -> Scene:
    """Gaussian noise of 8 grey levels."""
    return each_view(scene, lambda view: view + random.normal(0, 8, view.shape))


def night(scene: Scene, random: Random) -> Scene:
    """White is 100 electrons, with 2 of read noise, and the gain is turned up."""

    def expose(view: Pixels) -> Pixels:
        return 2.55 * (random.poisson(view / 2.55) + random.normal(0, 2, view.shape))

    return each_view(scene, expose)


def dark(scene: Scene, random: Random) -> Scene:
    """Underexposed and not turned up, after a camera's own smoothing: white is 24 levels."""

    def expose(view: Pixels) -> Pixels:
        grain: Pixels = ndimage.gaussian_filter(random.normal(0, 1.8, view.shape), 0.8)
        return 2 + 24 * view / 255 + grain

    return each_view(scene, expose)


def dusk(scene: Scene, random: Random) -> Scene:
    """A colour camera at night: soft, with white at 60 levels and a smooth grain of 2.5."""

    def expose(view: Pixels) -> Pixels:
        noisy = 60 * ndimage.gaussian_filter(view, 0.8) / 255 + random.normal(0, 6, view.shape)
        return np.asarray(4 + ndimage.gaussian_filter(noisy, 0.7))

    return each_view(scene, expose)


def glare(scene: Scene, random: Random) -> Scene:
    """Two cameras that set their own exposure, and clip about a third of the pixels."""
    gain = 255 / np.percentile(scene.left, 65)
    return each_view(scene, lambda view: view * gain * random.uniform(0.9, 1.1))


def blank(scene: Scene, random: Random) -> Scene:
    """8 % of the contrast, under each sensor's own vignette, column pattern and noise."""
    y, x = np.mgrid[: scene.truth.shape[0], : scene.truth.shape[1]] / scene.truth.shape[1]

    def flatten(view: Pixels) -> Pixels:
        shade = 1 - 0.5 * ((x - random.uniform(0.45, 0.55)) ** 2 + (y - y.mean()) ** 2)
        columns = random.normal(0, 0.4, view.shape[1])
        return np.asarray((170 + 0.08 * view) * shade + columns + random.normal(0, 1, view.shape))

    return each_view(scene, flatten)


def lamp(scene: Scene, random: Random) -> Scene:
    """12 bits of linear light: a dim room, and one lamp that fills the range."""
    dim = each_view(scene, lambda view: 64 + 400 * (view / 255) ** 2.2)
    y, x = np.mgrid[: scene.truth.shape[0], : scene.truth.shape[1]]
    cover = (np.hypot(x - 0.7 * x.max(), y - 30) < 12).astype(float)
    lit = put_in_front(dim, cover, np.full(cover.shape, 4095.0), nearer_than(scene, cover, random))
    return lit._replace(mask=scene.mask & (cover == 0), white=4095)


def thermal(scene: Scene, random: Random) -> Scene:
    """A narrow band of 14 bits, with a few stuck pixels."""

    def sense(view: Pixels) -> Pixels:
        band = 7400 + 1.5 * view + random.normal(0, 1.5, view.shape)
        return np.where(random.random(view.shape) < 2e-5, 16383, band)

    return each_view(scene, sense, white=16383)


def knocked(scene: Scene, random: Random) -> Scene:
    """The right camera has pitched by 1 to 2 rows and rolled by up to a quarter degree."""
    y, x = np.mgrid[: scene.truth.shape[0], : scene.truth.shape[1]]
    pitch = random.choice([-1, 1]) * random.uniform(1, 2)
    rows = y + pitch + np.radians(random.uniform(-0.25, 0.25)) * (x - x.mean())
    return scene._replace(right=ndimage.map_coordinates(scene.right, [rows, x], mode="nearest"))


HAZARDS: dict[str, Callable[[Scene, Random], Scene | None]] = {
    hazard.__name__: hazard
    for hazard in (
        clean,
        thin,
        relief,
        steps,
        rods,
        fence,
        near,
        near_auto,
        wall,
        floor,
        bars,
        ceiling,
        stripes,
    )
    + (noise, night, dark, dusk, glare, blank, lamp, thermal, knocked)
}

# What stands out from these by less than 3 px matters, so a right value must be within 1 px.
FINE = "relief", "steps", "floor"
