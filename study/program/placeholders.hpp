#pragma once

#include "study/plan/study.hpp"

namespace scalelab {

/// Replaces each {name}; {{ and }} are single braces. A value is never looked at again, so it may hold
/// braces itself. Throws an InputError that names the nearest placeholder.
std::string fill_in(std::string_view text, const Placeholders& values);
std::optional<std::string> try_fill_in(std::string_view text, const Placeholders& values);

/// Fills in the command and the names of files, but not the patterns: they have braces of their own.
/// Words that the launch's own folder would cut off from their files become absolute.
ProgramInfo fill_in(ProgramInfo program, const Placeholders& values);

}  // namespace scalelab
