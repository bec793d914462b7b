"""Draw the pictures in this folder: ``python docs/img/draw.py``."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

import parity
from parity.plot.canvas import new_picture, render


def save(picture, name, dpi):
    """Save with a palette, which makes the file a third of the size."""
    image = Image.open(io.BytesIO(render(picture, "png", dpi))).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(
        Path(__file__).with_name(name), optimize=True
    )


train = parity.load_dataset("titanic_train")
train["Outcome"] = np.where(train["Survived"] == 1, "survived", "died")
formula = "Outcome ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked"
fit = parity.rpart(formula, train, cp=0.005, seed=1)
save(parity.rpart_plot(fit.prune(0.02)), "titanic.png", 120)

small = fit.prune(0.025).snip(2)
types = new_picture(12, 5.2)
axes = types.subplots(2, 4).ravel()
for type, ax in enumerate(axes[:6]):
    parity.rpart_plot(small, type, 100, legend=False, main=f"type={type}", ax=ax)
parity.prp(small, main="prp", ax=axes[6])
parity.rpart_plot(small, under=True, path=6, legend=False, main="under=True, path=6", ax=axes[7])
save(types, "types.png", 90)

curves = new_picture(11, 3.8)
left, right = curves.subplots(1, 2)
parity.plotcp(fit, ax=left)
parity.plot_cutpoints(parity.cutpoints("Survived ~ Age", train), ax=right)
save(curves, "curves.png", 85)

train["Survived"] = train["Survived"].map({0: "no", 1: "yes"})
parity.set_seed(1)
learn = train[parity.create_data_partition(train["Survived"], p=0.7)]
formula = "Survived ~ Pclass + Sex + SibSp + Fare"
model = parity.train(formula, learn, method="rpart", resampling="cv", tune_length=5)
save(model.plot(), "tuning.png", 90)
