"""A confusion matrix, with each count written in its cell."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from workbench.charts.theme import ACCENT, INK, drawable, styled

if TYPE_CHECKING:
    from altair import LayerChart


def confusion_chart(counts: pd.DataFrame, *, rows: str, columns: str) -> "LayerChart":
    """Draw a square of counts, shaded by each cell's share of its row. The diagonal is outlined."""
    import altair as alt

    down, across = list(map(drawable, counts.index)), list(map(drawable, counts.columns))
    values = counts.to_numpy(dtype=float)
    share = (values / np.maximum(values.sum(axis=1, keepdims=True), 1)).ravel()
    cells = pd.MultiIndex.from_product([down, across], names=["row", "column"]).to_frame(index=False)
    cells = cells.assign(
        count=[f"{value:,.0f}" if value else "" for value in values.ravel()],
        share=share,
        ink=np.where(share > 0.6, "white", INK),
        outline=np.where(cells.row == cells.column, INK, "transparent"),
    )
    base = alt.Chart().encode(
        x=alt.X("column:N", scale=alt.Scale(domain=across), title=columns, axis=alt.Axis(labelAngle=-30)),
        y=alt.Y("row:N", scale=alt.Scale(domain=down), title=rows),
    )
    shade = alt.Scale(domain=[0, 1], range=["#f6f7f9", ACCENT], interpolate="rgb")
    layers = (
        base.mark_rect().encode(fill=alt.Fill("share:Q", scale=shade, legend=None)),
        base.mark_rect(filled=False, strokeWidth=1).encode(stroke=alt.Stroke("outline:N", scale=None)),
        base.mark_text().encode(text="count:N", color=alt.Color("ink:N", scale=None)),
    )
    return styled(alt.LayerChart(data=cells, layer=layers, width=54 * len(across), height=34 * len(down)))
