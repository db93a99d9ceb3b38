"""One way to an interval: a measure is one metric of one sample, and all else is a function of measures."""
