"""The kinds of model, side by side, and what they share."""
