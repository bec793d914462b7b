"""One model in Python, R and scikit-learn: the comparison, its report and its page."""
