"""R's lm and glm, and the model matrix that they fit."""
