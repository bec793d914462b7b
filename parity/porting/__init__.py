"""An R script in, checked Python out."""
