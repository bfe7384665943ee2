"""Interval rules: bounds on an operation's values over a box, with domain and continuity.

A rule sees only bounds. `Program.bound` carries the arguments' flags over to the result, and
turns a NaN bound (from inf - inf, say) into an infinite one.

A *gap* rule serves an operation that jumps. It returns (below, above) such that no value lies
strictly between the two, which is what tells a pole or a jump from a root.
"""
