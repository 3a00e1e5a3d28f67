from xml.etree import ElementTree

import pandas as pd
from vl_convert import vegalite_to_svg

from workbench.charts import confusion_chart, interval_chart, power_curve


def words(chart):
    """The text that is drawn. `to_dict` also checks the chart against Vega-Lite's schema."""
    return [
        " ".join(node.itertext())
        for node in ElementTree.fromstring(vegalite_to_svg(chart.to_dict())).findall(".//{*}text")
    ]


def test_verdicts_are_spelt_out_and_no_row_hides_another():
    frame = pd.DataFrame(
        [("q", "kappa", 0.7, 0.61, 0.8, 0.6, "pass"), ("q", "kappa", None, None, None, 0.8, "inconclusive")],
        columns=["question", "metric", "value", "low", "high", "threshold", "verdict"],
    )
    drawn = {" ".join(text.split()) for text in words(interval_chart(frame))}
    assert {"q · kappa", "q · kappa (2)", "0.70 pass", "undefined inconclusive"} <= drawn
    assert not any("threshold" in text for text in words(interval_chart(frame.iloc[:, :5])))


def test_a_confusion_matrix_writes_its_counts():
    counts = pd.DataFrame([[1200, 7, 3], [0, 0, 0]], index=["a", "b"], columns=["a", "b", "(missing)"])
    assert {"1,200", "7", "3", "(missing)"} <= set(words(confusion_chart(counts, rows="r", columns="c")))


def test_the_power_curve_is_in_percent():
    assert "80%" in words(power_curve(pd.DataFrame({"size": [50, 250], "chance": [0.1, 0.9]})))
