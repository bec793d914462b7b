"""Estimators, parameter translation, and a scikit-learn tree seen as a Tree."""
