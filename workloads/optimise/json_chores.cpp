// The program that scripts/optimise works on: nlohmann's JSON library, which is all templates and
// so is compiled in whole, put through parsing, printing, its binary formats, diff and patch.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <random>

namespace {

using nlohmann::json;
using Random = std::mt19937;

std::string make_text(Random& random) {
  static const char* const kPieces[] = {"branch", "record", " ",      "\"", "\n",
                                        "é",      "→",      "stack/", "7"};
  std::string text;
  for (auto pieces = 1 + random() % 8; pieces != 0; --pieces) {
    text += kPieces[random() % std::size(kPieces)];
  }
  return text;
}

json make_value(Random& random, int levels) {
  switch (levels == 0 ? random() % 6 : 3 + random() % 7) {
    case 0: return nullptr;
    case 1: return random() % 2 == 0;
    case 2: return static_cast<double>(random() % 100000) / 97;
    case 3: return static_cast<std::int64_t>(random() % 70000) - 300;
    case 4:
    case 5: return make_text(random);
    case 6:
    case 7: {
      json array = json::array();
      for (auto size = random() % 6; size != 0; --size) {
        array.push_back(make_value(random, levels - 1));
      }
      return array;
    }
    default: {
      json object = json::object();
      for (auto size = random() % 6; size != 0; --size) {
        const std::string key = "key" + std::to_string(random() % 12);
        object[key] = make_value(random, levels - 1);
      }
      return object;
    }
  }
}

}  // namespace

// json_chores ROUNDS SEED
int main(int argc, char** argv) {
  if (argc != 3) return 2;
  Random random(std::atoi(argv[2]));
  json previous;
  std::size_t digest = 0;
  for (int rounds = std::atoi(argv[1]); rounds > 0; --rounds) {
    json document = json::parse(make_value(random, 4).dump(rounds % 3 - 1));
    document = json::from_cbor(json::to_cbor(document));
    document = json::from_msgpack(json::to_msgpack(document));
    document = json::from_ubjson(json::to_ubjson(document));
    const json patched = previous.patch(json::diff(previous, document));
    if (patched != document) return 1;
    digest = digest * 31 + std::hash<std::string>{}(patched.flatten().dump());
    previous = std::move(document);
  }
  std::printf("%zx\n", digest);
}
