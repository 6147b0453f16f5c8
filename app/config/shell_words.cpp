#include "app/config/shell_words.hpp"

#include <cstdlib>

#include "app/config/text.hpp"
#include "common/error.hpp"

namespace lbrsim::config {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";

bool among(char c, std::string_view set) { return set.find(c) != set.npos; }

std::string home_folder() {
  const char* home = std::getenv("HOME");
  if (home == nullptr) throw Error("`~` stands for HOME, which is not set");
  return home;
}

[[noreturn]] void refuse_without_shell(const std::string& what) {
  throw Error(what + " needs a shell; write [sh, -c, \"...\"], or put it in single quotes");
}

// Takes the word at the front of `text`.
std::string take_word(std::string_view& text) {
  std::string word;
  if (text.starts_with('~') && (text.size() == 1 || text[1] == '/' || among(text[1], kSpaces))) {
    word = home_folder();
    text.remove_prefix(1);
  }
  char quote = 0;
  for (; !text.empty() && (quote != 0 || !among(text[0], kSpaces)); text.remove_prefix(1)) {
    const char c = text[0];
    const bool escapes = c == '\\' && text.size() > 1 &&
                         (quote == 0 || (quote == '"' && among(text[1], "\"\\$`\n")));
    if (escapes) {
      text.remove_prefix(1);
      if (text[0] != '\n') word += text[0];
    } else if (quote == 0 ? among(c, "'\"") : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (quote != '\'' && among(c, quote == 0 ? "|&;<>*$`" : "$`")) {
      refuse_without_shell(shown({&c, 1}));
    } else {
      word += c;
    }
  }
  if (quote != 0) throw Error("a quote is not closed");
  return word;
}

}  // namespace

std::vector<std::string> split_command(std::string_view text) {
  std::vector<std::string> words;
  bool line_has_ended = false;
  while (!text.empty()) {
    if (text.starts_with("\\\n")) {
      text.remove_prefix(2);
    } else if (among(text[0], kSpaces)) {
      line_has_ended |= text[0] == '\n' && !words.empty();
      text.remove_prefix(1);
    } else if (line_has_ended) {
      refuse_without_shell("a second line");
    } else {
      words.push_back(take_word(text));
    }
  }
  return words;
}

std::string expand_home(std::string_view word) {
  if (word != "~" && !word.starts_with("~/")) return std::string(word);
  return home_folder().append(word.substr(1));
}

}  // namespace lbrsim::config
