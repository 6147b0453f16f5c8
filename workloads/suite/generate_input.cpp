// Writes the suite's inputs, the same bytes on every machine.
//
//   generate_input text KILOBYTES FILE    prose whose words follow Zipf's law
//   generate_input c FUNCTIONS FILE       C source that needs no header
#include <array>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

namespace {

// Each draw below is a statement of its own, because C++ leaves the order of operands open.
unsigned draw(std::size_t bound) {
  static std::uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return static_cast<unsigned>((state >> 33) % bound);
}

template <typename Choices>
const auto& pick(const Choices& choices) {
  return choices[draw(choices.size())];
}

std::string word(unsigned syllables) {
  constexpr std::array kOnsets{"t", "s", "r", "n", "l", "d", "m", "th", "c", "p", "st", "w", "br"};
  constexpr std::array kRimes{"e", "a", "o", "i", "er", "an", "in", "ou", "es", "ed", "al", "ing"};
  std::string result;
  for (unsigned i = 0; i < syllables; ++i) {
    result += pick(kOnsets);
    result += pick(kRimes);
  }
  return result;
}

std::string text(std::size_t bytes) {
  constexpr unsigned kOctaves = 13;
  std::vector<std::string> words;
  for (unsigned rank = 0; rank < 1U << kOctaves; ++rank) {
    words.push_back(word(rank < 32 ? 1 : 2 + draw(2)));
  }
  std::string result;
  while (result.size() < bytes) {
    for (unsigned left = 4 + draw(12); left > 0; --left) {
      // Every octave of ranks is as likely as any other, so frequency falls as 1 / rank.
      const unsigned octave = 1U << draw(kOctaves);
      result += words[octave + draw(octave)];
      result += left == 1 ? ".\n" : draw(10) == 0 ? ", " : " ";
    }
  }
  result.resize(bytes);
  return result;
}

// Replaces each capital in `form` with a random Expression, Statement, Variable, Operator or
// Number.
std::string expand(const std::string& form, unsigned depth) {
  constexpr std::array kExpressions{"V",       "N",        "p[V & 63]",      "(E O E)",
                                    "(V O E)", "(E >> 3)", "(V < E ? E : V)"};
  constexpr std::array kStatements{"V = E;\n",
                                   "V += E;\n",
                                   "p[V & 63] = E;\n",
                                   "V = external(E, V);\n",
                                   "if (E > N) {\nSS} else {\nS}\n",
                                   "for (unsigned i = 0; i < n; ++i) {\nV ^= p[i];\nS}\n",
                                   "switch (V & 3) {\ncase 0: Sbreak;\ncase 1: Sdefault: S}\n"};
  constexpr std::array kOperators{"+", "-", "*", "&", "|", "^"};
  constexpr unsigned kLeafForms = 3;  // The first forms of each kind end the recursion.
  const auto nested = [&](const auto& forms) {
    return depth == 0 ? expand(forms[draw(kLeafForms)], 0) : expand(pick(forms), depth - 1);
  };
  std::string result;
  for (const char symbol : form) {
    switch (symbol) {
      case 'E': result += nested(kExpressions); break;
      case 'S': result += nested(kStatements); break;
      case 'V': result += static_cast<char>('a' + draw(4)); break;
      case 'O': result += pick(kOperators); break;
      case 'N': result += std::to_string(draw(1000)); break;
      default: result += symbol;
    }
  }
  return result;
}

std::string c_source(std::size_t functions) {
  std::string result = "unsigned external(unsigned, unsigned);\n";
  for (std::size_t i = 0; i < functions; ++i) {
    result += "\nunsigned f" + std::to_string(i);
    result += expand(
        "(unsigned *p, unsigned n, unsigned a, unsigned b) {\n"
        "unsigned c = N, d = N;\nSSSSreturn a + b + c + d;\n}\n",
        2);
  }
  return result;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 3 || (words[0] != "text" && words[0] != "c")) {
    std::cerr << "usage: generate_input text KILOBYTES FILE | c FUNCTIONS FILE\n";
    return 2;
  }
  const std::size_t size = std::stoul(words[1]);
  std::ofstream file(words[2]);
  file << (words[0] == "text" ? text(size * 1024) : c_source(size)) << std::flush;
  return file ? 0 : 1;
}
