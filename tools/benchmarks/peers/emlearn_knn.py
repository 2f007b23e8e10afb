"""emlearn's kNN, learning on the chip."""

import emlearn

from benchmarks.chip import Measured, measure_peer
from evomatrix.arithmetic.twin import Array, Verb
from evomatrix.model.steps import Steps

# emlearn's kNN refuses an item once it is full. Overwriting the oldest would not help it on
# shuffled data, and would leave it only the last class on data in class order.
KNN = """
#include <eml_neighbors.h>
static EmlNeighborsModel knn;
void peer_init(peer_t *s) {
    knn = (EmlNeighborsModel){PEER_INPUTS, 0, ITEMS, s->data, s->labels, 1};
}
evm_outcome_t peer_learn(peer_t *s, const int16_t *x, int label)
{
    return eml_neighbors_add_item(&knn, x, PEER_INPUTS, label) == EmlOk ? EVM_OK : EVM_BAD_LABEL;
}
evm_result_t peer_predict(peer_t *s, const int16_t *x)
{
    EmlNeighborsDistanceItem distances[ITEMS];
    evm_result_t result = {0, -1, 0};
    eml_neighbors_predict(&knn, x, PEER_INPUTS, distances, ITEMS, &result.label);
    return result;
}
"""


def learn(cells: Array, labels: Array, questions: Array, ram: int) -> tuple[int, Measured]:
    """The bytes that it holds, and how it did. It gets its inputs already scaled, for nothing."""
    inputs = cells.shape[1]
    items = ram // (2 * inputs + 2)
    lessons = Steps.of(Verb.LEARN, cells, labels)[:items]
    defines = (f"-DITEMS={items}", f"-DEML_NEIGHBORS_MAX_CLASSES={labels.max() + 1}")
    return items * (2 * inputs + 2), measure_peer(
        KNN,
        Steps.joined([lessons, Steps.of(Verb.PREDICT, questions)]),
        state=f"int16_t data[{items * inputs}], labels[{items}];",
        flags=(f"-I{emlearn.includedir}", *defines),
    )
