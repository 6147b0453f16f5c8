#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "app/config/text.hpp"
#include "app/config/yaml.hpp"
#include "common/error.hpp"

namespace lbrsim::config {
namespace {

// Builds the tree from the parser's events, so that the limits hold while it grows.
class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view text, Source source)
      : text_(text), source_(std::make_shared<Source>(std::move(source))) {}

  Node make(Node::Kind kind, const YAML::Mark& mark) const {
    return {.kind = kind, .source = source_, .line = static_cast<unsigned>(mark.line + 1)};
  }

  Node take_document() { return std::exchange(document_, make(Node::Kind::null, {})); }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (ends_a_glued_key(mark)) return rejoin_glued_key();
    Node node = make(Node::Kind::null, mark);
    if (static_cast<std::size_t>(mark.pos) < text_.size() && text_[mark.pos] == '~') {
      node.text = "~";
    }
    charge(node, open_.size(), node);
    complete(std::move(node), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = make(Node::Kind::scalar, mark);
    node.text = value;
    node.quoted = tag == "!";
    node.glued = !node.quoted && mark.pos == plain_end_ + 1;
    plain_end_ = node.quoted ? kNowhere : mark.pos + static_cast<int>(value.size());
    if (value.find('\0') != std::string::npos) node.refuse("text cannot hold a NUL byte");
    charge(node, open_.size(), node);
    complete(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const Node here = make(Node::Kind::null, mark);
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) here.refuse("an alias cannot be inside its own anchor");
    charge(target->second, open_.size(), here);
    complete(target->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(make(Node::Kind::list, mark), anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(make(Node::Kind::map, mark), anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    std::optional<Node> key;  // Of a map, while it waits for the value.
  };

  // To YAML, `{branch_filter: any,u}` has a second key with no value. Nobody means that.
  bool ends_a_glued_key(const YAML::Mark& mark) const {
    if (open_.empty() || open_.back().node.children.empty()) return false;
    const Open& map = open_.back();
    return map.key && map.key->glued && map.node.children.back().is_scalar() &&
           mark.pos <= plain_end_ + 1;
  }

  void rejoin_glued_key() {
    Open& map = open_.back();
    map.node.children.back().text += "," + map.key->text;
    map.key.reset();
  }

  void charge(const Node& node, std::size_t depth, const Node& culprit) {
    bytes_ += node.key.size() + node.text.size();
    if (depth > kMaxNesting) {
      culprit.refuse("nested beyond the limit of " + std::to_string(kMaxNesting) + " levels");
    }
    if (++values_ > kMaxValues || bytes_ > kMaxExpandedBytes) {
      culprit.refuse("beyond the limit of " + std::to_string(kMaxValues) + " values or " +
                     std::to_string(kMaxExpandedBytes >> 20) + " MB, with any aliases expanded");
    }
    for (const Node& child : node.children) charge(child, depth + 1, culprit);
  }

  void open(Node node, YAML::anchor_t anchor) {
    plain_end_ = kNowhere;
    charge(node, open_.size(), node);
    open_.push_back({std::move(node), anchor});
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    if (closed.node.is_map()) settle_keys(closed.node);
    complete(std::move(closed.node), closed.anchor);
  }

  void complete(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge(node, 0, node);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      document_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.node.is_list()) {
      parent.node.children.push_back(std::move(node));
    } else if (parent.key) {
      node.key = std::move(parent.key->text);
      node.line = parent.key->line;
      parent.key.reset();
      parent.node.children.push_back(std::move(node));
    } else {
      if (!node.is_scalar()) node.refuse("expected a key");
      parent.key = std::move(node);
    }
  }

  // Refuses duplicates, and puts what `<<` names under the map's own keys.
  static void settle_keys(Node& map) {
    std::map<std::string, unsigned> lines;
    std::vector<Node> entries;
    std::vector<Node> bases;
    for (Node& child : map.children) {
      const auto [first, is_new] = lines.emplace(child.key, child.line);
      if (!is_new) {
        child.refuse("duplicate key " + shown(child.key) + ", first given on line " +
                     std::to_string(first->second));
      }
      if (child.key != "<<") {
        entries.push_back(std::move(child));
      } else if (child.is_list()) {
        bases = std::move(child.children);
      } else {
        bases.push_back(std::move(child));
      }
    }
    for (Node& base : bases) {
      if (!base.is_map()) base.refuse("`<<` takes a map, or a list of maps");
      for (Node& child : base.children) {
        if (lines.emplace(child.key, child.line).second) entries.push_back(std::move(child));
      }
    }
    map.children = std::move(entries);
  }

  static constexpr int kNowhere = -2;

  std::string_view text_;
  int plain_end_ = kNowhere;  // Of the last scalar, if it had no quotes.
  std::shared_ptr<const Source> source_;
  Node document_ = make(Node::Kind::null, {});
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

// The usual causes that the parser's message does not name.
std::string likely_cause(std::string_view text, const YAML::Exception& error) {
  if (error.msg == YAML::ErrorMsg::CHAR_IN_BLOCK || text.find(": >=") != text.npos) {
    return "; put a bound in quotes, as \">= 0.9\"";
  }
  if (text.find("\n\t") != text.npos) return "; indent with spaces, not tabs";
  if (text.find("\u00A0") != text.npos) return "; the file has a no-break space";
  return "";
}

}  // namespace

Node load_yaml(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(kMaxFileBytes + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    throw Error("cannot read " + path + ": " + std::strerror(errno));
  }
  text.resize(static_cast<std::size_t>(file.gcount()));

  namespace fs = std::filesystem;
  const fs::path folder =  // A pipe has none.
      fs::is_regular_file(path) ? fs::absolute(path).parent_path() : fs::current_path();
  return parse_yaml(text, {path, fs::canonical(folder)});
}

Node parse_yaml(std::string_view text, Source source) {
  if (text.size() > kMaxFileBytes) {
    throw Error(source.name + ": larger than the limit of " + std::to_string(kMaxFileBytes >> 10) +
                " kB");
  }
  // The parser counts positions from after a byte-order mark, and does not end a line at CR alone.
  std::string plain(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  if (plain.find('\n') == plain.npos) std::replace(plain.begin(), plain.end(), '\r', '\n');
  std::istringstream stream(plain);
  TreeBuilder builder(plain, std::move(source));
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(builder);
    Node document = builder.take_document();
    if (parser.HandleNextDocument(builder)) {
      const Node rest = builder.take_document();
      if (!rest.is_null() || parser.HandleNextDocument(builder)) {
        rest.refuse("text after the end of the YAML document; a file holds only one");
      }
    }
    return document;
  } catch (const YAML::Exception& error) {
    builder.make(Node::Kind::null, error.mark)
        .refuse("not valid YAML: " + error.msg + likely_cause(plain, error));
  }
}

}  // namespace lbrsim::config
