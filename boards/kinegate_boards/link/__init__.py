"""The serial link: its protocol, the gateware on the board, and the host's side."""
