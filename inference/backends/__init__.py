"""The three routes by which a model is evaluated, and the checks that they agree.

`pytensor` is the definition, and `numpy` our translation of it. Each makes a `Program` of `Routine`s. `native` turns
NumPy's gradient into machine code, so that NUTS gets a `LogDensity` from any of the three.
"""
