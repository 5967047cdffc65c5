"""What the containers are built with: bodies, headers and cassette names, however a recorder stores them."""
