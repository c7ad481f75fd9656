"""The cores in Amaranth, and their export to Verilog."""
