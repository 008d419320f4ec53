// Python's values as the core takes them.
#pragma once

#include <list>
#include <vector>

#include "calls.h"
#include "shapes.h"

namespace pylog {

/// Takes a level's number or name. Raises ValueError.
logcore::Level to_level(PyObject* level);

/// Converts values, and keeps alive whatever the results borrow. The results need no GIL.
class Converter {
 public:
  /// As str() would give it, or a note that str() raised.
  logcore::Text text(PyObject* object);
  std::vector<logcore::Field> fields(const py::dict& named);

  /// From a message, its arguments and keyword fields. Call it once.
  logcore::Content content(const Arguments& arguments);

 private:
  static constexpr std::size_t kUsualFields = 8;

  logcore::Value field_value(PyObject* object);
  logcore::Text utf8(PyObject* string);
  logcore::Text keep_utf8(py::object string);
  bool scalar(PyObject* object, logcore::Value& value);
  bool flat_list(PyObject* object, logcore::Value& value);
  bool plan_message(const Arguments& arguments, logcore::Content& content);
  logcore::Text format_in_python(const Arguments& arguments);

  logcore::FormatPlan plan_;
  ShapeTexts shapes_;
  std::array<logcore::Value, logcore::FormatPlan::kMostPieces> arguments_;
  std::array<logcore::Field, kUsualFields> usual_fields_;
  std::vector<logcore::Field> many_fields_;
  std::list<std::vector<logcore::Value>> lists_;
  std::vector<py::object> kept_;
};

}  // namespace pylog
