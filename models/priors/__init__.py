"""Priors as plain values: their families, their text, their labels, their widths and draws from them."""
