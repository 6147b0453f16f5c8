#include "app/config/yaml.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <utility>

#include "app/config/text.hpp"
#include "common/error.hpp"

namespace lbrsim::config {

Source Source::flag(std::string name) {
  return {std::move(name), std::filesystem::current_path(), false};
}

Node Node::scalar(std::string text, Source source) {
  return {.kind = Kind::scalar,
          .text = std::move(text),
          .source = std::make_shared<Source>(std::move(source))};
}

const Node* Node::find(std::string_view child_key) const {
  for (const Node& child : children) {
    if (child.key == child_key) return &child;
  }
  return nullptr;
}

void Node::refuse_unclear_commas(bool (*could_be_one)(const Node&, const Node&)) const {
  if (!is_list() || children.empty()) return;
  const bool all_glued =
      std::all_of(children.begin() + 1, children.end(), std::mem_fn(&Node::glued));
  for (std::size_t index = 1; index < children.size(); ++index) {
    const Node& left = children[index - 1];
    const Node& right = children[index];
    const bool has_leading_zero = right.text.size() > 1 && right.text.starts_with('0');
    if (!right.glued || (all_glued && !has_leading_zero) || !could_be_one(left, right)) continue;
    right.refuse(shown(left.text + "," + right.text) +
                 " could be one item or two. For two, put a space after the comma; for one, "
                 "quote a word, or write a number as 100_003");
  }
}

std::string Node::place() const {
  return source->has_lines ? source->name + ":" + std::to_string(line) : source->name;
}

void Node::refuse(const std::string& reason) const { throw Error(place() + ": " + reason); }

}  // namespace lbrsim::config
