import sys

import pandas as pd

d = pd.read_csv(sys.argv[1])
d["x"] = d["x"] * 2
d["y"] = [1, None]
d.to_csv("out.csv", index=False)
print("Total", int(d["x"].sum()))
