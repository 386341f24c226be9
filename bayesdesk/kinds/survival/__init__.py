"""Survival: the time until something happens, in two groups or one."""
