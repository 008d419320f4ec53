// What a caller has to say: a message, its arguments and its fields.
#pragma once

#include <logcore/fields.h>

#include <array>
#include <atomic>

namespace logcore {

/// A format string cut into pieces, if it is simple: no placeholders but `{}` and `{:.Nf}`.
/// Those read the same in fmt and in Python, and are filled in without parsing.
class FormatPlan {
 public:
  static constexpr std::size_t kMostPieces = 12;
  static constexpr std::int8_t kNoPrecision = -1;
  struct Piece {
    std::uint16_t text_size;  // of the text before the placeholder
    std::int8_t precision;
  };

  /// Whether the plan can write these arguments. Always give it the same format. Thread-safe.
  LOGCORE_API bool covers(Text format, Span<Value> arguments) noexcept;
  const Piece& piece(std::size_t index) const noexcept { return pieces_[index]; }

 private:
  enum class State : std::uint8_t { empty, parsing, simple, complex };
  bool parse(Text format) noexcept;

  std::atomic<State> state_{State::empty};
  std::uint8_t count_ = 0;
  std::array<Piece, kMostPieces> pieces_{};
};

/// Borrows all it names.
struct Content {
  using Formatter = void (*)(const Content& content, detail::Buffer& out);

  Content(Text text = {}, Span<Field> given = {}) noexcept : message(text), fields(given) {}

  Text message;  // taken literally unless there is a plan or a formatter
  Span<Field> fields;
  const BoundFields* bound = nullptr;
  Span<Value> arguments;
  FormatPlan* plan = nullptr;
  Formatter formatter = nullptr;  // for arguments that only the caller's fmt knows
};

}  // namespace logcore
