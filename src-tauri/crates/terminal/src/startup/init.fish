# Runs after the user's own startup files, and makes the session's environment active.
set -q _ASSAY_PATH; and set -gx PATH (string split : -- $_ASSAY_PATH) $PATH
set -q _ASSAY_VIRTUAL_ENV; and set -gx VIRTUAL_ENV $_ASSAY_VIRTUAL_ENV
set -q _ASSAY_CONDA_PREFIX; and set -gx CONDA_PREFIX $_ASSAY_CONDA_PREFIX
for name in _ASSAY_PATH _ASSAY_VIRTUAL_ENV _ASSAY_CONDA_PREFIX; set -e $name; end; set -e name; true
