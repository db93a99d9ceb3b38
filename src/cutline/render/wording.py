"""How a paper names each method, and what it cites. A reference is listed when the text holds its key."""

OWN = "cutline's own"
_SHARED = f"in a Wilson-type interval that is {OWN}"

INTERVALS = {
    "delong": "DeLong's method (DeLong 1988)",
    "exact": "the exact method of Clopper and Pearson (Clopper 1934)",
    "log": "the log method (Simel 1991)",
    "logit": "the logit method (Mercaldo 2007)",
    "wald": "Wald's method",
    "wilson": "Wilson's score method (Wilson 1927)",
    "modified-wilson": "Wilson's score method (Wilson 1927), as modified for few events (Brown 2001)",
    "newcombe": "Newcombe's square-and-add of two Wilson intervals (Newcombe 1998)",
    "bootstrap": "the percentile bootstrap",
    "delong-wilson": f"DeLong's variance (DeLong 1988) {_SHARED}",
    "obuchowski-wilson": f"Obuchowski's variance for clusters (Obuchowski 1997) {_SHARED}",
    "jackknife-wilson": f"the jackknife variance {_SHARED}",
    "influence-wilson": f"the variance of the influence function {_SHARED}",
    "influence-t": f"Student's t with the variance of the influence function, widened by a rule that is {OWN}",
    "jaccard-wilson": f"a transformed Wilson interval (Wilson 1927) of Jaccard's index, a method that is {OWN}",
    "wilson-region": f"the extremes over a joint Wilson region of the 2x2 table, a method that is {OWN}",
    "binomial-mixture": f"a mixture of Jeffreys' intervals over the places of the threshold, a method that is {OWN}",
    "skewed-score": f"a Poisson score interval that allows for skewed prices, a method that is {OWN}",
    "kernel-wilson": f"Wilson intervals of kernel-weighted counts, a method that is {OWN}",
    "cross-validated": f"an interval that is {OWN}, widened for the overlap of the training sets (Nadeau 2003)",
}

_JOINED = f"by a test that is {OWN}: the two intervals are joined by square-and-add (Newcombe 1998)"
TESTS = {
    "delong": "by DeLong's test (DeLong 1988)",
    "mcnemar": f"by McNemar's exact test (McNemar 1947), with a square-and-add interval (Newcombe 1998) "
    f"in a form that is {OWN}",
    "delong-wilson": f"{_JOINED}, with DeLong's correlation if the scores are paired (DeLong 1988)",
    "obuchowski-wilson": f"{_JOINED}, with Obuchowski's correlation for clusters (Obuchowski 1997)",
    "bootstrap": f"{_JOINED}, with their correlation in paired bootstrap resamples",
    "influence": f"{_JOINED}, with the correlation of their influence functions",
    "newcombe": _JOINED,
}

OUT_OF_BAG = (
    "Figures expected on new data were corrected for optimism by choosing the threshold again in bootstrap resamples "
    f"and measuring it on the rows left out; that correction and its intervals are {OWN}."
)
UNPUBLISHED = "The methods that are cutline's own are unpublished, and are described in its documentation."

REFERENCES = {
    "Brown 2001": "Brown LD, Cai TT, DasGupta A. Interval estimation for a binomial proportion. "
    "Stat Sci 2001;16:101-133.",
    "Clopper 1934": "Clopper CJ, Pearson ES. The use of confidence or fiducial limits illustrated in the case of the "
    "binomial. Biometrika 1934;26:404-413.",
    "DeLong 1988": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated receiver "
    "operating characteristic curves: a nonparametric approach. Biometrics 1988;44:837-845.",
    "Holm 1979": "Holm S. A simple sequentially rejective multiple test procedure. Scand J Stat 1979;6:65-70.",
    "McNemar 1947": "McNemar Q. Note on the sampling error of the difference between correlated proportions or "
    "percentages. Psychometrika 1947;12:153-157.",
    "Mercaldo 2007": "Mercaldo ND, Lau KF, Zhou XH. Confidence intervals for predictive values with an emphasis to "
    "case-control studies. Stat Med 2007;26:2170-2183.",
    "Nadeau 2003": "Nadeau C, Bengio Y. Inference for the generalization error. Mach Learn 2003;52:239-281.",
    "Newcombe 1998": "Newcombe RG. Interval estimation for the difference between independent proportions: comparison "
    "of eleven methods. Stat Med 1998;17:873-890.",
    "Obuchowski 1997": "Obuchowski NA. Nonparametric analysis of clustered ROC curve data. Biometrics 1997;53:567-578.",
    "Simel 1991": "Simel DL, Samsa GP, Matchar DB. Likelihood ratios with confidence: sample size estimation for "
    "diagnostic test studies. J Clin Epidemiol 1991;44:763-770.",
    "Wilson 1927": "Wilson EB. Probable inference, the law of succession, and statistical inference. "
    "J Am Stat Assoc 1927;22:209-212.",
}
