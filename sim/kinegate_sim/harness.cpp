// Clocks the Verilog testbench until it finishes. A loop here is quicker than Verilator's
// scheduling of delays.
#include <verilated.h>

#include "Vtop.h"

int main(int argc, char** argv) {
    VerilatedContext context;
    context.commandArgs(argc, argv);
    context.threads(1);
    context.fatalOnError(false);  // an exit status, and no core dump
    Vtop top{&context};
    for (top.aclk = 0; !context.gotFinish(); top.aclk = !top.aclk) top.eval();
    top.final();
    return context.gotError();
}
