"""A small network

A network with two hidden layers learns the signed distance to a shape, and is then passed as it
is. Its surface is on the left, and its values on a slice are on the right, with the true outline.
"""

import jax
import jax.numpy as jnp
import matplotlib.pyplot as plt
import numpy as np
from jax.example_libraries.optimizers import adam, exponential_decay

import isoplot
from isoplot import sdf

ring = sdf.torus(0.6, 0.28)
shape = ring.union(sdf.sphere(0.4).translate((0.65, 0, 0.15)).repeat_polar(3), smooth=0.1)
rng = np.random.default_rng(0)
points = rng.uniform(-1.2, 1.2, (3000, 256, 3))
distances = shape(*points.T).T
sizes = [(3, 48), (48, 48), (48, 1)]
weights = [(rng.normal(0, n**-0.5, (n, m)), rng.uniform(-1, 1, m)) for n, m in sizes]


def network(p, weights):
    for matrix, bias in weights[:-1]:
        p = jnp.sin(2 * (p @ matrix + bias))
    matrix, bias = weights[-1]
    return p @ matrix + bias


def loss(weights, points, distances):
    return jnp.mean((network(points, weights)[:, 0] - distances) ** 2)


start, update, weights_of = adam(exponential_decay(0.02, 1000, 0.25))


def step(state, batch):
    count, *data = batch
    return update(count, jax.grad(loss)(weights_of(state), *data), state), None


state, _ = jax.lax.scan(step, start(weights), (np.arange(len(points)), points, distances))
trained, side = weights_of(state), (-1.2, 1.2)

fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3), layout="constrained")
camera = isoplot.Camera.orbit(elev=45, distance=4.8)
isoplot.plot3d(
    network, side, side, side, params={"weights": trained}, ax=left, camera=camera, color="tomato"
)
style = {"levels": np.linspace(-0.4, 0.4, 9), "cmap": "RdBu", "extend": "max"}
bands = isoplot.contourf(
    lambda x, y: network(jnp.array([x, y, 0]), trained), side, side, ax=right, **style
)
isoplot.plot(shape.slice(0), ax=right, color="black", linewidth=1)
right.set_aspect("equal")
fig.colorbar(bands, label="Distance")
plt.show()
