"""How a lab's Python values stand for R's. The functions of the runtime build on this."""
