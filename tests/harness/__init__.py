"""What the outside tests share: a client for `assay serve`, and stand-ins for remote services."""
