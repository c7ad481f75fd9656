"""Float references, integer golden models, training and data. No Amaranth."""
