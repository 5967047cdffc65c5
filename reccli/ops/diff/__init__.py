"""What differs in meaning between exchanges, and which exchanges to set against each other."""
