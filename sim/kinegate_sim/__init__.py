"""Simulation of the generated Verilog: cocotb benches and a fast Verilator harness."""
