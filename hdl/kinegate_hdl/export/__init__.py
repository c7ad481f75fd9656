"""A core or one of its units as Verilog, with all that an engineer needs beside it."""

from .package import export

__all__ = ["export"]
