#include <yaml-cpp/emitter.h>

#include "app/config/yaml.hpp"

namespace lbrsim::config {
namespace {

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
      for (const Node& child : node.children) {
        emit(out << YAML::Key << child.key << YAML::Value, child);
      }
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

std::string to_yaml(const Node& node) { return emitted(node, YAML::Block) + "\n"; }

std::string to_inline_yaml(const Node& node) { return emitted(node, YAML::Flow); }

}  // namespace lbrsim::config
