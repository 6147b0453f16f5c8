#pragma once

#include <string>

namespace lbrsim::test {

// Clones the project by a git URL into `folder`, with the files as they now are in the checkout.
void clone_project(const std::string& folder);

}  // namespace lbrsim::test
