"""Decision boundaries

Three classifiers of Fisher's irises. Each `predict` is passed as it is. `contourf` gives each class
a colour, and `contour` draws the borders. This script needs scikit-learn.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import isoplot

iris = load_iris()
sepals, species = iris.data[:, :2], iris.target_names[iris.target]
colors = np.array(["tab:blue", "tab:orange", "tab:green"])
models = {
    "Support vectors": SVC(gamma=2),
    "Nearest neighbours": KNeighborsClassifier(15),
    "Random forest": RandomForestClassifier(30, max_depth=4, random_state=0),
}

fig, axes = plt.subplots(1, 3, figsize=(10, 3.3), sharey=True, layout="constrained")
for ax, (title, model) in zip(axes, models.items(), strict=True):
    model.fit(sepals, species)
    ax.scatter(*sepals.T, c=colors[iris.target], s=14, edgecolor="white", linewidth=0.4, zorder=2)
    classes = isoplot.contourf(model.predict, ax=ax, colors=colors, alpha=0.3)
    isoplot.contour(model.predict, ax=ax, colors="black", linewidths=0.8)
    ax.set(title=title, xlabel="Sepal length (cm)")
axes[0].set_ylabel("Sepal width (cm)")
fig.colorbar(classes)
plt.show()
