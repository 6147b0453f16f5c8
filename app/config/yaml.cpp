#include "app/config/yaml.hpp"

#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <utility>

#include "app/config/text.hpp"
#include "common/error.hpp"

namespace lbrsim::config {
namespace {

// Builds the tree from the parser's events, so that the limits hold while it grows.
class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(Source source) : source_(std::make_shared<Source>(std::move(source))) {}

  Node make(Node::Kind kind, const YAML::Mark& mark) const {
    return {.kind = kind, .source = source_, .line = static_cast<unsigned>(mark.line + 1)};
  }

  Node take_document() { return std::exchange(document_, make(Node::Kind::null, {})); }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Node node = make(Node::Kind::null, mark);
    charge(node, open_.size(), node);
    complete(std::move(node), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = make(Node::Kind::scalar, mark);
    node.text = value;
    node.quoted = tag == "!";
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

  std::shared_ptr<const Source> source_;
  Node document_ = make(Node::Kind::null, {});
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

// What the user cannot see, and the parser's message does not name.
std::string invisible_cause(std::string_view text) {
  if (text.find("\n\t") != text.npos) return "; indent with spaces, not tabs";
  if (text.find("\u00A0") != text.npos) return "; the file has a no-break space";
  return "";
}

void emit(YAML::Emitter& out, const Node& node) {
  switch (node.kind) {
    case Node::Kind::null: out << YAML::Null; break;
    case Node::Kind::scalar:
      out << (node.quoted ? YAML::DoubleQuoted : YAML::Auto) << node.text;
      break;
    case Node::Kind::list:
      if (node.children.empty() || node.children[0].is_scalar()) out << YAML::Flow;
      out << YAML::BeginSeq;
      for (const Node& child : node.children) emit(out, child);
      out << YAML::EndSeq;
      break;
    case Node::Kind::map:
      out << YAML::BeginMap;
      for (const Node& child : node.children)
        emit(out << YAML::Key << child.key << YAML::Value, child);
      out << YAML::EndMap;
      break;
  }
}

std::string emitted(const Node& node, YAML::EMITTER_MANIP style) {
  YAML::Emitter out;
  out.SetNullFormat(YAML::LowerNull);
  out.SetMapFormat(style);
  out.SetSeqFormat(style);
  emit(out, node);
  return out.c_str();
}

}  // namespace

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

std::string Node::place() const {
  return source->has_lines ? source->name + ":" + std::to_string(line) : source->name;
}

void Node::refuse(const std::string& reason) const { throw Error(place() + ": " + reason); }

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
  std::istringstream stream{std::string(text)};
  TreeBuilder builder(std::move(source));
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
        .refuse("not valid YAML: " + error.msg + invisible_cause(text));
  }
}

std::string to_yaml(const Node& node) { return emitted(node, YAML::Block) + "\n"; }

std::string to_inline_yaml(const Node& node) { return emitted(node, YAML::Flow); }

}  // namespace lbrsim::config
