"""What counts as a credential or a private value. Findings name the kind and the place, never the value."""
