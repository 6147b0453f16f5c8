#include <cstdlib>

// The SystemC library refers to this from its own main(). Programs with a main() of their own, as
// ours are, never get here; one that is a sc_main() replaces it.
extern "C" [[gnu::weak]] int sc_main(int, char*[]) { std::abort(); }
