// How a model declares its settings without knowing about YAML or the command line.
//
// A config struct has `void declare(SettingVisitor&)`, which names each member once. Reading,
// checking, `lbrsim list settings` and the reference in the docs are all visitors. The member's
// initialiser is the default. Rules that span settings go in `void validate() const`, which throws
// SettingError.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/types.hpp"

namespace lbrsim {

struct Setting {
  std::string_view key;   // In full, with dots: "lbr.depth".
  std::string_view unit;  // Empty if it has none.
  std::string_view description;
};

template <typename T>
struct Range {
  T min;
  T max;
};

enum class Radix { decimal, hex };

class SettingVisitor {
 public:
  using Names = std::span<const std::string_view>;
  using NameList = std::initializer_list<std::string_view>;

  virtual ~SettingVisitor() = default;

  virtual void flag(const Setting&, bool& value) = 0;
  virtual void real(const Setting&, double& value, Range<double>) = 0;
  virtual void text(const Setting&, std::string& value) = 0;
  // A file or folder. A relative one starts at the file that gave it.
  virtual void path(const Setting&, std::string& value) = 0;
  virtual void words(const Setting&, std::vector<std::string>& value) = 0;

  template <typename T>
  void integer(const Setting& setting, T& value, Range<u64> range, Radix radix = Radix::decimal) {
    std::optional<u64> wide = value;
    visit_integer(setting, wide, range, radix, false);
    value = static_cast<T>(*wide);
  }

  // An integer that follows from other settings unless it is given.
  template <typename T>
  void integer(const Setting& setting, std::optional<T>& value, Range<u64> range,
               Radix radix = Radix::decimal) {
    std::optional<u64> wide = value;
    visit_integer(setting, wide, range, radix, true);
    value = wide;
  }

  // One of `names`, which are in the order of the enumerators.
  template <typename Enum>
  void choice(const Setting& setting, Enum& value, NameList names) {
    auto index = static_cast<std::size_t>(value);
    visit_choice(setting, index, Names(names.begin(), names.size()));
    value = static_cast<Enum>(index);
  }

  // Any number of `names`; name n is bit n of `mask`.
  template <typename Mask>
  void choices(const Setting& setting, Mask& mask, NameList names) {
    u64 wide = mask;
    visit_choices(setting, wide, Names(names.begin(), names.size()));
    mask = static_cast<Mask>(wide);
  }

 protected:
  virtual void visit_integer(const Setting&, std::optional<u64>& value, Range<u64>, Radix,
                             bool may_be_unset) = 0;
  virtual void visit_choice(const Setting&, std::size_t& index, Names) = 0;
  virtual void visit_choices(const Setting&, u64& mask, Names) = 0;
};

}  // namespace lbrsim
