"""Dose finding in a phase I trial: the CRM, BOIN and the 3+3."""
