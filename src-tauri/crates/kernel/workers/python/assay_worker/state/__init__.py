"""Saves and loads snapshots of the kernel. Each value is one pickle, and all share one memo, so they form one graph.

Stored snapshots refer by name to the worker's modules, classes and functions that rebuild values, such as
`code.make_function`, `places.resolve` and `journal.Call`. Renaming one makes those snapshots fail to load. The same
holds for record kinds, the keys of `settings.SETTINGS`, and the attributes of `journal.Call` and `journal.State`.
"""
