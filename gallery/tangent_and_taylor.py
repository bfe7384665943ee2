"""A tangent, and Taylor polynomials

Each picture is one text, with a definition and its derivatives. A list of degrees gives a curve for
each, with its own colour and legend entry.
"""

import matplotlib.pyplot as plt

import isoplot

TANGENT = """
f(x) = x^3/3 - x + 1
a = 1.5
y = f(x)
y = f(a) + f'(a)(x - a)
(a, f(a))
"""
TAYLOR = r"""
f(x) = \sin x
T(x) = \sum_{n=0}^{N} f^{(n)}(0) \frac{x^n}{n!}
y = f(x)
y = T(x)
"""

fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
isoplot.plot(TANGENT, (-3, 3), (-2, 4), ax=left)
isoplot.plot(TAYLOR, (-7, 7), (-3, 3), ax=right, params={"N": [1, 3, 5, 9]})
for ax in (left, right):
    ax.legend(loc="upper left", fontsize="small", framealpha=1)
    ax.grid(alpha=0.3)
plt.show()
