"""Markdown tables, and a chart."""

import math
from collections.abc import Iterable


def print_table(title: str, header: str, rows: Iterable[list[str]]) -> None:
    """The header's cells are parted by ` | `. Rows appear as they are measured."""
    print(f"### {title}\n\n| {header} |\n| --- |" + " ---: |" * header.count("|"), flush=True)
    for row in rows:
        print(
            f"| {' | '.join('–' if cell.startswith('nan') else cell for cell in row)} |", flush=True
        )
    print()


def thousands(speed: float) -> str:
    return f"{speed / 1e3:,.0f}" if speed >= 1e5 else f"{speed / 1e3:#.3g}"


def times(ratio: float) -> str:
    return f"{ratio:.0f}×" if ratio >= 100 else f"{ratio:#.3g}×"


def verdict(target: str, *shares: float) -> str:
    """Each share is a result over what would meet the target, and any one of them may do so."""
    if any(share >= 1 for share in shares):
        return f"{target}: met"
    return target if any(map(math.isnan, shares)) else f"{target}: **missed**"


def bar_chart(title: str, groups: dict[str, dict[str, float]]) -> str:
    """An SVG with a bar for each library in each group, scaled to the group's longest."""
    colours = ["#c2410c", "#475569", "#94a3b8", "#cbd5e1"]
    libraries = next(iter(groups.values()))
    parts = [f'<text x="12" y="22" font-size="14" font-weight="bold">{title}</text>']
    for i, (library, colour) in enumerate(zip(libraries, colours, strict=True)):
        parts.append(f'<rect x="{90 + 110 * i}" y="34" width="10" height="10" fill="{colour}"/>')
        parts.append(f'<text x="{104 + 110 * i}" y="43">{library}</text>')
    y = 58
    for name, speeds in groups.items():
        parts.append(f'<text x="82" y="{y + 27}" font-size="13" text-anchor="end">{name}</text>')
        for speed, colour in zip(speeds.values(), colours, strict=True):
            width = max(1, round(480 * speed / max(speeds.values())))
            parts.append(f'<rect x="90" y="{y}" width="{width}" height="10" fill="{colour}"/>')
            parts.append(f'<text x="{94 + width}" y="{y + 9}">{thousands(speed)}</text>')
            y += 12
        y += 10
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{y}" viewBox="0 0 640 {y}"'
        ' font-family="sans-serif" font-size="11" fill="#1e293b">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )
