"""What the dialects are built with. Nothing here knows one API from another, but for the shapes of errors."""
