"""The Korean terms of the metric reference, as keys."""

import re
import unicodedata

TERMS = {
    "recall": "재현율, 민감도",
    "specificity": "특이도",
    "fallout": "위양성률",
    "miss_rate": "위음성률",
    "precision": "정밀도, 양성 예측도",
    "npv": "음성 예측도",
    "false_discovery_rate": "거짓 발견율",
    "false_omission_rate": "거짓 누락률",
    "accuracy": "정확도",
    "error_rate": "오류율",
    "f1": "F1 점수",
    "jaccard": "자카드 지수",
    "balanced_accuracy": "균형 정확도",
    "youden": "유든 지수",
    "distance": "좌상단까지의 거리",
    "gmean": "기하 평균",
    "mcc": "매슈스 상관계수",
    "kappa": "코헨의 카파",
    "positive_likelihood_ratio": "양성 우도비",
    "negative_likelihood_ratio": "음성 우도비",
    "diagnostic_odds_ratio": "진단 오즈비",
    "lift": "향상도",
    "prevalence": "유병률, 양성 비율",
    "flagged": "양성 예측 건수",
    "flagged_share": "양성 예측 비율",
    "auc": "ROC 곡선 아래 면적",
    "gini": "지니 계수",
    "average_precision": "평균 정밀도",
    "ks": "KS 통계량",
    "eer": "동일 오류율",
    "brier": "브라이어 점수",
    "log_loss": "로그 손실",
    "ece": "기대 보정 오차",
    "observed_expected": "관측/기대 비",
    "calibration_intercept": "보정 절편",
    "calibration_slope": "보정 기울기",
    "scaled_brier": "척도화 브라이어 점수",
    "linear_kappa": "선형 가중 카파",
    "quadratic_kappa": "이차 가중 카파",
    "auc_one_vs_one": "일대일 AUC",
}
KEYS = {term: key for key, terms in TERMS.items() for term in terms.split(", ")}
_UNSPACED = {term.lower().replace(" ", ""): key for term, key in KEYS.items()}
# An average needs its whole name: without 평균, "매크로 평균 정밀도" could also be the macro average precision.
_IN_PART = {
    "^매크로평균": "macro_",
    "^가중평균": "weighted_",
    "^마이크로평균": "micro_",
    "^샘플평균": "samples_",
    "^순편익": "net_benefit",
    "^부분auc": "partial_auc",
    r"^f([\d.]+)점수$": r"f\1",
    r"^상위(\d+|k)정확도$": r"top_\1",
}


def in_english(key: str) -> str:
    """A key in lower case, with its Korean term or its Korean beginning translated. Spaces do not count."""
    composed = unicodedata.normalize("NFC", key)
    unspaced = re.sub(r"\s|_(?=[가-힣])|(?<=[가-힣])_", "", composed)
    if unspaced in _UNSPACED:
        return _UNSPACED[unspaced]
    for pattern, english in _IN_PART.items():
        if re.match(pattern, unspaced):
            return re.sub(pattern, english, unspaced)
    return composed
