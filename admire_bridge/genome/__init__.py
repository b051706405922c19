"""Chromosomes and genome builds."""
