"""Simulation-based calibration (Talts and others, 2018): does a method recover a model's own posterior?"""
