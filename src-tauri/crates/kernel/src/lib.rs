//! Kernels: worker processes, their output and their environments.
