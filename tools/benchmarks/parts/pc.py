"""Vectors a second through the Python API, beside river's kNN of the same size."""

from collections.abc import Callable

from river import neighbors
from sklearn.datasets import load_digits

import evomatrix
from benchmarks.bench import Bench, Row, cpu_seconds

ROWS = 50  # that each learner holds
RUNS = 3  # of which the quickest counts


def run(bench: Bench) -> list[Row]:
    images, labels = load_digits(return_X_y=True)
    ours = evomatrix.new(images, labels, options={"rows": ROWS})
    peer = neighbors.KNNClassifier(1, neighbors.LazySearch(ROWS))  # its fastest, exact engine
    graph = neighbors.KNNClassifier(1, neighbors.SWINN(maxlen=ROWS, warm_up=ROWS // 2, graph_k=10))
    records = [dict(enumerate(image.tolist())) for image in images]
    jobs: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
        "evomatrix, an array a call": (
            lambda: ours.learn(images, labels),
            lambda: ours.predict(images),
        ),
        "evomatrix, a vector a call": (
            lambda: list(map(ours.learn, images, labels)),
            lambda: list(map(ours.predict, images)),
        ),
    }
    for name, knn in (("river kNN, default engine", graph), ("river kNN, lazy engine", peer)):
        jobs[name] = _river_jobs(knn, records, labels.tolist())
    return [
        {
            "what": name,
            "learned a second": round(len(images) / cpu_seconds(learn, RUNS)),
            "predicted a second": round(len(images) / cpu_seconds(predict, RUNS)),
        }
        for name, (learn, predict) in jobs.items()
    ]


def _river_jobs(
    knn: neighbors.KNNClassifier, records: list[dict[int, float]], labels: list[int]
) -> tuple[Callable[[], object], Callable[[], object]]:
    return (
        lambda: list(map(knn.learn_one, records, labels)),
        lambda: list(map(knn.predict_one, records)),
    )
