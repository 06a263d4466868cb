"""IPython's magics, shell escapes and help, without IPython."""
