"""Find installed fonts for the characters that matplotlib's own font lacks."""

from contextlib import suppress

from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.ft2font import FT2Font

from ctree._data.messages import warn

_OWN = "DejaVu Sans"
_PREFERRED = (
    *("Noto Sans CJK SC", "Source Han Sans SC", "Noto Sans SC", "Noto Sans CJK JP"),
    *("Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "WenQuanYi Micro Hei", "SimHei"),
)


def families_for(text: str) -> list[str]:
    """Return font families that between them draw the text, or warn of what to install."""
    families = [_OWN]
    lacking = _lacking(set(text), font_manager.findfont(FontProperties(family=[_OWN])))
    lacking = _cover(lacking, families)
    if lacking:
        _register_new_fonts()
        lacking = _cover(lacking, families)
    if lacking:
        warn(
            f"No installed font has {''.join(sorted(lacking)[:5])!r}, so plot_tree draws boxes."
            " For Chinese, Japanese and Korean install Noto Sans CJK (on Debian and Ubuntu:"
            " apt install fonts-noto-cjk), or use export_svg, which takes the reader's fonts."
        )
    return families


def _cover(lacking: set[str], families: list[str]) -> set[str]:
    """Add each family that has some of the characters, and return those that none has."""
    for font in sorted(fontManager.ttflist, key=_preference):
        if not lacking:
            break
        # A "last resort" font claims every character, and draws a box for each.
        if "lastresort" in font.name.lower().replace(" ", "") or font.style != "normal":
            continue
        with suppress(OSError, RuntimeError):  # matplotlib's list outlives uninstalled fonts
            if (rest := _lacking(lacking, font.fname)) != lacking:
                families.append(font.name)
                lacking = rest
    return lacking


def _preference(font: FontEntry) -> tuple[int, bool, str]:
    rank = _PREFERRED.index(font.name) if font.name in _PREFERRED else len(_PREFERRED)
    return rank, "Sans" not in font.name, font.name


def _lacking(characters: set[str], path: str) -> set[str]:
    font = FT2Font(path)
    return {character for character in characters if not font.get_char_index(ord(character))}


def _register_new_fonts() -> None:
    """Tell matplotlib of fonts installed since it cached its list, which it never refreshes."""
    known = {font.fname for font in fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        with suppress(OSError, RuntimeError):  # unreadable, or a bitmap font
            fontManager.addfont(path)
