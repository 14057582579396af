"""Reads settings files as data, whatever their format."""
