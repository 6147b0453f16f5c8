// How long each instruction form takes and where it runs, apart from its load and its store.
//
// The defaults are Skylake's, from Intel's optimisation manual and published measurements. A form
// is a mnemonic, without AVX's `v` or a condition code, and with a suffix where operands matter:
// see form_name.hpp.
#pragma once

#include <array>
#include <string_view>

#include "common/types.hpp"

namespace lbrsim::core {

enum class Unit : u8 {
  alu,
  shift,
  branch,
  address,
  multiply,
  divide,
  vector_alu,
  vector_math,
  shuffle,
  load,
  store_address,
  store_data,
};

struct UnitRow {
  std::string_view key;
  std::string_view description;
  u8 ports;  // One bit for each.
};

// In the order of Unit.
inline constexpr auto kUnits = std::to_array<UnitRow>({
    {"core.ports.alu", "Ports for simple integer work", 0b0110'0011},
    {"core.ports.shift", "Ports for shifts and for users of the flags", 0b0100'0001},
    {"core.ports.branch", "Ports for branches", 0b0100'0001},
    {"core.ports.address", "Ports for lea and bit manipulation", 0b0010'0010},
    {"core.ports.multiply", "Ports for multiplies and other slow integer work", 0b0000'0010},
    {"core.ports.divide", "Ports for divides and for moves out of vectors", 0b0000'0001},
    {"core.ports.vector_alu", "Ports for vector logic and integer adds", 0b0010'0011},
    {"core.ports.vector_math", "Ports for floating point, vector multiplies and shifts",
     0b0000'0011},
    {"core.ports.shuffle", "Ports for shuffles and for moves into vectors", 0b0010'0000},
    {"core.ports.load", "Ports for loads", 0b0000'1100},
    {"core.ports.store_address", "Ports for the address of a store", 0b1000'1100},
    {"core.ports.store_data", "Ports for the data of a store", 0b0001'0000},
});

struct TimingRow {
  std::string_view key;
  std::string_view description;
  u8 latency;
  Unit unit;  // Of the first micro-op.
  std::string_view forms;
  u8 more_uops = 0;
  Unit more_unit = Unit::alu;
  u8 divider_cycles = 0;  // The divider is not pipelined: this is how long it stays busy.
};

inline constexpr auto kTimings = std::to_array<TimingRow>({
    {"core.latency.alu", "Simple integer instructions", 1, Unit::alu,
     "mov movzx movsx movsxd movnti add sub and or xor not neg inc dec cmp test cbw cwde cdqe "
     "clc stc cmc push pop leave nop prefetcht0 prefetcht1 prefetcht2 prefetchnta prefetchw"},
    {"core.latency.shift", "Shifts by a constant, and users of the flags", 1, Unit::shift,
     "shl shr sar rol ror shlx shrx sarx rorx adc sbb cmovcc setcc bt bts btr btc cwd cdq cqo "
     "lahf sahf"},
    {"core.latency.shift_by_cl", "Shifts and rotates by cl", 2, Unit::shift,
     "shl.cl shr.cl sar.cl rol.cl ror.cl", 2, Unit::shift},
    {"core.latency.branch", "Near branches", 1, Unit::branch, "jcc jmp call ret"},
    {"core.latency.address", "lea with one or two parts, and BMI's simple forms", 1, Unit::address,
     "lea andn blsi blsmsk blsr bzhi bswap movbe"},
    {"core.latency.two_step", "bextr and 64-bit bswap", 2, Unit::address, "bextr bswap.64", 1,
     Unit::shift},
    {"core.latency.exchange", "Exchanges without a lock", 2, Unit::alu, "xchg xadd cmpxchg", 2},
    {"core.latency.locked", "Locked instructions and mfence", 13, Unit::alu, "lock mfence", 5},
    {"core.latency.multiply", "Multiplies, bit counts and lea with three parts", 3, Unit::multiply,
     "imul popcnt lzcnt tzcnt bsf bsr crc32 pdep pext shld shrd lea.slow"},
    {"core.latency.wide_multiply", "Multiplies with two results", 4, Unit::multiply,
     "mul mulx imul.wide", 1, Unit::shuffle},
    {"core.latency.divide", "Integer divides up to 32 bits", 26, Unit::divide, "div idiv", 9,
     Unit::alu, 6},
    {"core.latency.divide_64", "64-bit integer divides", 42, Unit::divide, "div.64 idiv.64", 35,
     Unit::alu, 24},

    {"core.latency.vector_alu", "Vector moves, logic and integer adds", 1, Unit::vector_alu,
     "movaps movapd movups movupd movdqa movdqu lddqu movntdq movntdqa movntps movntpd movq movd "
     "pand pandn por pxor andps andpd andnps andnpd orps orpd xorps xorpd paddb paddw paddd paddq "
     "psubb psubw psubd psubq blendps blendpd pblendd zeroupper zeroall"},
    {"core.latency.vector_compare", "Vector integer compares, shifts and saturating adds", 1,
     Unit::vector_math,
     "pcmpeqb pcmpeqw pcmpeqd pcmpeqq pcmpgtb pcmpgtw pcmpgtd pminub pminuw pminud pminsb pminsw "
     "pminsd pmaxub pmaxuw pmaxud pmaxsb pmaxsw pmaxsd paddsb paddsw paddusb paddusw psubsb psubsw "
     "psubusb psubusw pavgb pavgw pabsb pabsw pabsd psignb psignw psignd psllw pslld psllq psrlw "
     "psrld psrlq psraw psrad psllvd psllvq psrlvd psrlvq psravd"},
    {"core.latency.blend", "Blends by a register mask", 2, Unit::vector_alu,
     "pblendvb blendvps blendvpd", 1, Unit::vector_alu},
    {"core.latency.shuffle", "Shuffles within 128 bits, and moves into a vector", 1, Unit::shuffle,
     "pshufb pshufd pshuflw pshufhw shufps shufpd palignr pslldq psrldq packsswb packssdw packuswb "
     "packusdw punpcklbw punpcklwd punpckldq punpcklqdq punpckhbw punpckhwd punpckhdq punpckhqdq "
     "unpcklps unpcklpd unpckhps unpckhpd permilps permilpd pblendw insertps movss movsd movlps "
     "movlpd movhps movhpd movhlps movlhps movddup movsldup movshdup pmovzxbw pmovzxbd pmovzxbq "
     "pmovzxwd pmovzxwq pmovzxdq pmovsxbw pmovsxbd pmovsxbq pmovsxwd pmovsxwq pmovsxdq movd.in "
     "movq.in"},
    {"core.latency.permute", "Shuffles across 128-bit lanes, and psadbw", 3, Unit::shuffle,
     "permd permq permps permpd perm2f128 perm2i128 insertf128 inserti128 extractf128 extracti128 "
     "broadcastss broadcastsd broadcastf128 broadcasti128 pbroadcastb pbroadcastw pbroadcastd "
     "pbroadcastq psadbw pcmpgtq"},
    {"core.latency.insert", "Moves of one element between a vector and a register", 3,
     Unit::shuffle, "pinsrb pinsrw pinsrd pinsrq pextrb pextrw pextrd pextrq extractps ptest", 1,
     Unit::vector_alu},
    {"core.latency.extract", "Moves from a vector to a register or the flags", 2, Unit::divide,
     "movd.out movq.out pmovmskb movmskps movmskpd comiss comisd ucomiss ucomisd testps testpd"},
    {"core.latency.vector_multiply", "Vector integer multiplies", 5, Unit::vector_math,
     "pmullw pmulhw pmulhuw pmulhrsw pmuludq pmuldq pmaddwd pmaddubsw"},
    {"core.latency.vector_multiply_32", "pmulld", 10, Unit::vector_math, "pmulld", 1,
     Unit::vector_math},
    {"core.latency.string_compare", "SSE4.2's string compares", 10, Unit::divide,
     "pcmpistri pcmpistrm pcmpestri pcmpestrm", 2, Unit::divide},

    {"core.latency.float_add", "Floating-point adds, compares and packed conversions", 4,
     Unit::vector_math,
     "addss addsd addps addpd subss subsd subps subpd addsubps addsubpd minss minsd minps minpd "
     "maxss maxsd maxps maxpd cmpss cmpsd cmpps cmppd cvtdq2ps cvtps2dq cvttps2dq"},
    {"core.latency.float_multiply", "Floating-point multiplies, fused or not", 4, Unit::vector_math,
     "mulss mulsd mulps mulpd fma rcpss rcpps rsqrtss rsqrtps"},
    {"core.latency.convert", "Conversions that change the element's size or register", 5,
     Unit::vector_math,
     "cvtsi2ss cvtsi2sd cvtss2sd cvtsd2ss cvtps2pd cvtpd2ps cvtdq2pd cvtpd2dq cvttpd2dq cvtph2ps "
     "cvtps2ph",
     1, Unit::shuffle},
    {"core.latency.truncate", "Conversions to a general register", 6, Unit::vector_math,
     "cvtss2si cvtsd2si cvttss2si cvttsd2si", 1, Unit::divide},
    {"core.latency.horizontal", "Horizontal floating-point adds", 6, Unit::vector_math,
     "haddps haddpd hsubps hsubpd", 2, Unit::shuffle},
    {"core.latency.round", "Rounding", 8, Unit::vector_math, "roundss roundsd roundps roundpd", 1,
     Unit::vector_math},
    {"core.latency.divide_single", "Single-precision divides", 11, Unit::divide, "divss divps", 0,
     Unit::alu, 3},
    {"core.latency.divide_double", "Double-precision divides", 14, Unit::divide,
     "divsd divpd fdiv fdivp fdivr fdivrp", 0, Unit::alu, 4},
    {"core.latency.root_single", "Single-precision square roots", 12, Unit::divide, "sqrtss sqrtps",
     0, Unit::alu, 3},
    {"core.latency.root_double", "Double-precision square roots", 18, Unit::divide,
     "sqrtsd sqrtpd fsqrt", 0, Unit::alu, 6},

    {"core.latency.x87_move", "x87 moves and sign changes", 1, Unit::vector_alu,
     "fld fst fstp fld1 fldz fxch fabs fchs fnstcw fnstsw fwait"},
    {"core.latency.x87_add", "x87 adds and compares", 3, Unit::shuffle,
     "fadd faddp fsub fsubp fsubr fsubrp fcomi fcomip fucomi fucomip fild fist fistp fisttp"},
    {"core.latency.x87_multiply", "x87 multiplies", 5, Unit::divide, "fmul fmulp"},
    {"core.latency.save_state", "Saving or restoring the vector registers", 100, Unit::alu,
     "fxsave fxsave64 fxrstor fxrstor64 xsave xsave64 xrstor xrstor64", 40},

    {"core.latency.guess", "Any other instruction; see `instructions.guessed_timing`", 4, Unit::alu,
     "", 1},
});

}  // namespace lbrsim::core
