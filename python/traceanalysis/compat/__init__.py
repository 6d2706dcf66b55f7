"""Modules that stand in for the scripts otf2_reader.py and trace_parser.py."""
