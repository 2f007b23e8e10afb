"""What `new` and `fit` make of their keywords, whichever way the data comes."""

import numpy as np
import pytest
from sklearn.datasets import load_iris

import evomatrix


@pytest.mark.parametrize("make", [evomatrix.new, evomatrix.fit])
def test_nested_lists_are_a_table_as_an_array_is(make):
    moments = np.arange(1200)
    values = 100 * np.sin(np.where(moments < 600, 0.2, 0.7) * moments)[:, None]
    labels = np.where(moments < 600, "slow", "fast")
    assert make(values.tolist(), labels).state == make(values, labels).state
    assert make(values.tolist(), labels).front.window is None


@pytest.mark.parametrize("make", [evomatrix.new, evomatrix.fit])
def test_a_detector_behind_a_net_does_not_drift(make):
    values, labels = load_iris(return_X_y=True)
    net = evomatrix.fit(values, kind="pca", frozen=True)
    assert make(values, labels, front=net).view.drift_rate > 0
    assert make(values, labels, front=net, options={"false_alarms": 0.05}).view.drift_rate == 0
