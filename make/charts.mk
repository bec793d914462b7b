.PHONY: sweep-charts

sweep-charts: r ## Port every kind of chart, and compare its data with R's on clean and disturbed data
	$(PYTEST) --r=live tests/porting/charts/sweep.py
