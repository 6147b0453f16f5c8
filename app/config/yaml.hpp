// YAML as a plain tree that remembers where each value was written.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lbrsim::config {

// A file beyond these is refused. The last two count aliases as expanded.
inline constexpr std::size_t kMaxFileBytes = 256 * 1024;
inline constexpr std::size_t kMaxNesting = 32;
inline constexpr std::size_t kMaxValues = 100'000;
inline constexpr std::size_t kMaxExpandedBytes = 4 * 1024 * 1024;

// A file, or a flag on the command line.
struct Source {
  std::string name;
  std::string folder;  // Absolute. Relative paths start here.
  bool has_lines = true;

  // Paths given by a flag start at the working directory.
  static Source flag(std::string name);
};

struct Node {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string key;   // If its parent is a map.
  std::string text;  // Of a null, `~` if it was written so.
  bool quoted = false;
  bool glued = false;  // To the item before it, by a comma with no space or quote on either side.
  std::vector<Node> children;  // In the order written.
  std::shared_ptr<const Source> source;
  unsigned line = 0;

  static Node scalar(std::string text, Source source);

  bool is_null() const { return kind == Kind::null; }
  bool is_scalar() const { return kind == Kind::scalar; }
  bool is_list() const { return kind == Kind::list; }
  bool is_map() const { return kind == Kind::map; }

  const Node* find(std::string_view child_key) const;

  // Refuses a list in which a comma may have been meant as part of an item, because it has no space
  // after it where others have. `could_be_one` tells which two items could be joined.
  void refuse_unclear_commas(bool (*could_be_one)(const Node&, const Node&)) const;

  // "run.yaml:12", or the flag.
  std::string place() const;
  // Throws Error, with the place in front.
  [[noreturn]] void refuse(const std::string& reason) const;
};

// These expand aliases and `<<`, and throw Error on bad syntax, a duplicate key or a limit.
Node load_yaml(const std::string& path);
Node parse_yaml(std::string_view text, Source source);

// A whole document, with each list of scalars on one line.
std::string to_yaml(const Node& node);
// All on one line.
std::string to_inline_yaml(const Node& node);

}  // namespace lbrsim::config
