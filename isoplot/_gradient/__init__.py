"""The gradient, by autodiff or by differences, and the distance estimate |f|/|∇f|."""
