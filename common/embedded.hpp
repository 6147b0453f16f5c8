#pragma once

#include <string_view>

// Defines `symbol()`, which returns the file that lbrsim_embed() in CMake linked under that name.
#define LBRSIM_EMBEDDED_FILE(symbol)                      \
  extern "C" const char symbol##_begin[], symbol##_end[]; \
  inline std::string_view symbol() { return {symbol##_begin, symbol##_end}; }
