"""HTTP. Nothing else in reccli opens a socket, and this opens one only to an address that the user named."""
