"""Make the predictions that `cutline demo` reports on. Needs scikit-learn: python scripts/make_demo.py

The data are Breast Cancer Wisconsin (Diagnostic), by W. Wolberg, O. Mangasarian, N. Street and W. Street, from the UCI
Machine Learning Repository (https://doi.org/10.24432/C5DW2B), under CC BY 4.0, in the copy that scikit-learn ships.
The diagnoses are theirs. Each probability comes from a model that was fitted without that row.
"""

import polars as pl
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cutline.sources.demo import PREDICTIONS

MODELS = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
    "forest": RandomForestClassifier(n_estimators=200, random_state=0),
    "naive_bayes": GaussianNB(),
}


def main() -> None:
    tumours = load_breast_cancer()
    diagnosis = tumours.target_names[tumours.target]
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    table = {"id": range(1, len(diagnosis) + 1), "diagnosis": diagnosis}
    for name, model in MODELS.items():
        table[name] = cross_val_predict(
            model, tumours.data, diagnosis == "malignant", cv=folds, method="predict_proba"
        )[:, 1]
    pl.DataFrame(table).write_csv(PREDICTIONS)


if __name__ == "__main__":
    main()
