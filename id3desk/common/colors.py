"""Colors of classes and numeric predictions, shared by the window and all exports."""

from colorsys import hls_to_rgb

# Distinguishable with every common color vision deficiency.
OKABE_ITO_PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7"),
    *("#56b4e9", "#d55e00", "#d9c916", "#7f7f7f"),
)
# Lightness falls steadily, and both ends stay visible on light and on dark backgrounds.
SEQUENTIAL_STOPS = ("#ecc53c", "#86bf5a", "#2fa587", "#2b7fb0", "#5a4cb8")
GOLDEN_ANGLE_TURNS = 0.381966
LIGHTNESS_LEVELS = (0.38, 0.68, 0.52)


def get_class_color(class_index: int) -> str:
    """Return '#rrggbb'. Past the palette, consecutive classes differ in hue and lightness."""
    if class_index < len(OKABE_ITO_PALETTE):
        return OKABE_ITO_PALETTE[class_index]
    hue = class_index * GOLDEN_ANGLE_TURNS % 1
    channels = hls_to_rgb(hue, LIGHTNESS_LEVELS[class_index % len(LIGHTNESS_LEVELS)], 0.5)
    return "#" + "".join(f"{round(channel * 255):02x}" for channel in channels)


def get_sequential_color(fraction: float) -> str:
    """Return '#rrggbb' at `fraction` of the scale for numeric predictions, clamped to 0..1."""
    position = min(max(fraction, 0.0), 1.0) * (len(SEQUENTIAL_STOPS) - 1)
    index = min(int(position), len(SEQUENTIAL_STOPS) - 2)
    lower, upper = (bytes.fromhex(color[1:]) for color in SEQUENTIAL_STOPS[index : index + 2])
    channels = (round(x + (y - x) * (position - index)) for x, y in zip(lower, upper, strict=True))
    return f"#{bytes(channels).hex()}"
