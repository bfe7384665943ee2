"""A fit by gradient descent

`jax.grad` passes through a `Field`, so the distance from points to a curve can be a loss. Here
a Cassini oval starts almost round, and is fitted to some noisy points.
"""

import jax
import jax.numpy as jnp
import matplotlib.pyplot as plt
import numpy as np

import isoplot

OVAL = "((x - p)^2 + (y - q)^2) ((x + p)^2 + (y + q)^2) = b^4"
STEPS, RATE = 160, 0.03

rng = np.random.default_rng(0)
z = np.sqrt(1 + 1.15 * np.exp(1j * rng.uniform(0, 2 * np.pi, 90))) * rng.choice([-1, 1], 90)
z = z * np.exp(0.4j) + 0.03 * (rng.normal(size=90) + 1j * rng.normal(size=90))

params = {"p": 0.2, "q": -0.2, "b": 0.9}
oval = isoplot.Field(OVAL, params=params)


@jax.jit
@jax.value_and_grad
def loss(params):
    return jnp.mean(oval.with_params(**params).distance(z.real, z.imag))


fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
losses, shown = [], [0, 50, 85, 105, STEPS]
for step in range(STEPS + 1):
    value, gradient = loss(params)
    losses.append(value)
    if step in shown:
        color = plt.cm.viridis_r(0.1 + 0.2 * shown.index(step))
        isoplot.plot(oval.with_params(**params), ax=left, color=color, linewidth=2)
        right.plot(step, value, "o", color=color, zorder=3)
    params = jax.tree.map(lambda p, g: p - RATE * g, params, gradient)

left.plot(z.real, z.imag, ".", color="tomato")
right.plot(losses, color="0.6")
right.set(xlabel="Step", ylabel="Mean distance", ylim=0)
plt.show()
