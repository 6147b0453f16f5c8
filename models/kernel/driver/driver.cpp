#include "models/kernel/driver/driver.hpp"

namespace lbrsim::kernel::driver {

void start(DriverShared&) {}
void handle_pmi(const TrapFrame&, Task*) {}
void switch_out(Task&) {}
void switch_in(Task&) {}

}  // namespace lbrsim::kernel::driver
