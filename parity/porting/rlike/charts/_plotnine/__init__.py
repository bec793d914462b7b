"""A chart as plotnine's. Only these modules import plotnine, and only when a chart is drawn."""
