"""scikit-learn's own models, converted, against scikit-learn's own answers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, load_wine
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import evomatrix
from evomatrix import EvomatrixError
from evomatrix.arithmetic.twin import Verb
from evomatrix.errors import EvomatrixWarning
from evomatrix.targets.compare import check
from support import digits, target

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
QUICK = {"max_iter": 25, "learning_rate_init": 0.02, "random_state": 0}


def wine():
    return load_wine(return_X_y=True)


@pytest.mark.parametrize(
    ("activation", "hidden"),
    [("relu", 16), ("relu", (20, 14, 12)), ("tanh", 16), ("logistic", (16, 16)), ("identity", 12)],
)
def test_a_net_keeps_its_answers_on_rows_that_the_conversion_never_saw(activation, hidden):
    images, labels, unseen, truth = digits()
    net = MLPClassifier(hidden, activation=activation, **QUICK)
    pipeline = make_pipeline(MinMaxScaler(), net).fit(images, labels)
    result = evomatrix.convert(pipeline, images, labels)
    assert result.before == pipeline.score(images, labels)
    assert result.after == evomatrix.evaluate(result.model, images, labels).accuracy
    assert abs(result.lost) < 0.01 and result.model.is_sound()
    assert np.mean(result.model.predict(unseen).labels == pipeline.predict(unseen)) > 0.97
    assert (
        evomatrix.evaluate(result.model, unseen, truth).accuracy
        > pipeline.score(unseen, truth) - 0.01
    )


@pytest.mark.parametrize(
    ("load", "steps"),
    [
        (load_breast_cancer, [StandardScaler(), LogisticRegression()]),
        (load_wine, [StandardScaler(), PCA(4), RidgeClassifier()]),
        (load_digits, [StandardScaler(), MLPClassifier(16, **QUICK)]),
        (load_diabetes, [Ridge(0.01)]),
        (
            load_diabetes,
            [StandardScaler(), MLPRegressor(hidden_layer_sizes=8, solver="lbfgs", **QUICK)],
        ),
    ],
)
def test_scalers_linear_models_and_regressors(load, steps):
    values, labels = load(return_X_y=True)
    pipeline = make_pipeline(*steps).fit(values, labels)
    result = evomatrix.convert(pipeline, values, labels)
    assert result.before == pytest.approx(pipeline.score(values, labels))
    assert result.agreement > 0.99 and abs(result.lost) < 0.01


@pytest.mark.parametrize("name", ["sanitized", "atmega328p"])
def test_the_c_of_a_deep_curved_net_is_exact(name):
    values, labels = wine()
    net = MLPClassifier((7, 6, 5), activation="tanh", **QUICK)
    pipeline = make_pipeline(StandardScaler(), net).fit(values, labels)
    model = evomatrix.convert(pipeline, values, bits=16, board="uno").model
    assert check(model, model.steps(Verb.PREDICT, values), target(name), extremes=50).exact


def test_a_search_over_nested_pipelines_gives_its_best():
    pipeline = make_pipeline(make_pipeline(StandardScaler(), PCA(4)), RidgeClassifier())
    search = GridSearchCV(pipeline, {"ridgeclassifier__alpha": [1, 1e6]}, cv=2).fit(*wine())
    assert evomatrix.convert(search, *wine()).after == pytest.approx(
        search.score(*wine()), abs=0.01
    )


def test_columns_are_matched_by_name_and_never_by_guess(tmp_path):
    values, labels = wine()
    table = pd.DataFrame(values[:, [0, 6]], columns=["Alcohol (%)", "Flavanoids"])
    estimator, path = RidgeClassifier().fit(table, labels), tmp_path / "wine.csv"
    table.iloc[:, ::-1].rename(columns=str.lower).assign(label=labels).to_csv(path, index=False)
    assert evomatrix.convert(estimator, path).before == estimator.score(table, labels)
    with pytest.raises(EvomatrixError, match="lacks the estimator's column Flavanoids"):
        evomatrix.convert(estimator, table.rename(columns={"Flavanoids": "Hue"}))


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("output", ["default", "pandas"])
def test_a_pipeline_that_picks_its_columns_by_name(output):
    table, labels = load_wine(return_X_y=True, as_frame=True)
    picker = make_column_transformer(
        (StandardScaler(), ["proline", "alcohol"]), (MinMaxScaler(), ["hue", "flavanoids"])
    )
    pipeline = make_pipeline(picker, RidgeClassifier()).set_output(transform=output)
    model = evomatrix.convert(pipeline.fit(table, labels), table.iloc[:, ::-1], labels).model
    said = evomatrix.predict(model, table).labels.astype(int)
    assert np.mean(said == pipeline.predict(table)) > 0.98


def test_a_column_that_is_taken_as_categories_is_refused():
    table, labels = load_wine(return_X_y=True, as_frame=True)
    picker = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["magnesium"]))
    with pytest.raises(EvomatrixError, match="ColumnTransformer is not linear"):
        evomatrix.convert(make_pipeline(picker, RidgeClassifier()).fit(table, labels), table)


def test_a_large_loss_is_a_warning():
    base, detail = np.random.default_rng(0).normal(size=(2, 300))
    values = np.column_stack([base, base + detail / 1000])
    with pytest.warns(EvomatrixWarning, match="lost"):
        result = evomatrix.convert(RidgeClassifier(0).fit(values, detail > 0), values)
    assert result.lost > 0.2


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (DecisionTreeClassifier(), "neither an MLP nor a linear model"),
        (make_pipeline(Normalizer(), RidgeClassifier()), "Normalizer is not linear"),
        (make_pipeline(StandardScaler(), SVC(kernel="linear")), "largest of its sums"),
        (make_pipeline(StandardScaler(), PoissonRegressor()), "one plain number"),
        (MLPClassifier((4,) * 4, max_iter=1), "at most 3"),
        (MLPClassifier(1000, max_iter=1), "bytes of flash"),
    ],
)
def test_what_cannot_be_converted_is_refused(estimator, cause):
    with pytest.raises(EvomatrixError, match="has been fitted"):
        evomatrix.convert(estimator, *wine())
    with pytest.raises(EvomatrixError, match=cause):
        evomatrix.convert(estimator.fit(*wine()), *wine(), board="uno")
