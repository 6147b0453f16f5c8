#pragma once

#include <gmock/gmock.h>

#include <string>

#include "app/config/layers.hpp"
#include "common/error.hpp"

namespace lbrsim::config {

// As if `text` were the file /some folder/run.yaml.
inline Layers layers_of(const std::string& text) {
  Layers layers;
  layers.add(parse_yaml(text, {"run.yaml", "/some folder"}));
  return layers;
}

inline RunConfig read(const std::string& text) { return layers_of(text).resolve(); }

// The message of the Error that `action` throws.
template <typename Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(accepted)";
}

inline std::string refusal(const std::string& text) {
  return error_of([&] { read(text); });
}

}  // namespace lbrsim::config
