import sys

from bneditor.panels.analysis.chart import Chart, Row


def test_a_fault_in_a_model_is_reported_and_does_not_crash(qapp, monkeypatch):
    chart, faults = Chart("Broken"), []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: faults.append(kind))
    chart.show_rows([("A column with no cells", 50)], [Row([])])
    assert chart.model().index(0, 0).data() is None
    assert faults == [IndexError]
