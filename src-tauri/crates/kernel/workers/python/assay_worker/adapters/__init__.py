"""Connects libraries to the notebook. `imports` calls each adapter when its library is first imported."""
