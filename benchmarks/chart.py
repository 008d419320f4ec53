"""Draws docs/images/speed.svg from the tables of docs/performance.md, so that the two agree."""

from pathlib import Path

import matplotlib.pyplot as plot

DOCS = Path(__file__).parents[1] / "docs"
COLOURS = ("#1f6feb", "#8c959f", "#c8d1da")


def table_under(heading: str) -> list[list[str]]:
    """Its header and rows, without the rule and the means."""
    section = (DOCS / "performance.md").read_text().partition(f"{heading}\n")[2]
    lines = section[section.index("\n|") :].strip().partition("\n\n")[0].splitlines()
    rows = [[cell.strip(" `") for cell in line.strip("|").split("|")] for line in lines]
    return [row for row in rows if row[0] != "---" and all(row)]


def main() -> None:
    plot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "ipex-log", "font.size": 9}
    figure, panels = plot.subplots(1, 2, figsize=(10, 4.2), layout="constrained")
    # The columns hold a rate or a time, then CPU time in brackets.
    for panel, heading, title, is_time in (
        (panels[0], "## C++", "C++, one thread", False),
        (panels[1], "## Python", "Python", True),
    ):
        header, *rows = table_under(heading)
        for column, colour in enumerate(COLOURS, start=1):
            figures = [float(row[column].split()[0].replace(",", "")) for row in rows]
            rates = [1000 / figure if is_time else figure for figure in figures]
            places = [index + (column - 2) * 0.28 for index in range(len(rows))]
            panel.barh(places, rates, 0.28, color=colour, label=header[column])
        panel.set_yticks(range(len(rows)), [row[0].replace("`", "") for row in rows])
        panel.set(title=title, xlabel="million lines a second")
        panel.invert_yaxis()
        panel.spines[["top", "right"]].set_visible(False)
        panel.legend(frameon=False, loc=(0.72, 0.16))
    figure.savefig(DOCS / "images" / "speed.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
