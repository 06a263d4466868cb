"""Small analyses with known answers, for any configured model. It needs only the standard library."""
