"""Snapshots of the kernel. Each value is one pickle, and all share one memo, which makes them one graph.

Snapshots name the functions here that rebuild values: after renaming one, raise `stream.FORMAT`.
"""
