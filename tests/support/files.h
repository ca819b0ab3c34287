// Where tests find their inputs and keep their outputs. Failures throw std::runtime_error.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cl2cm::test {

std::string sourcePath(std::string_view relative);
std::string buildPath(std::string_view relative);

// A new empty folder, removed when the process exits.
std::string makeScratchFolder();

std::string readFile(const std::string& path);
void writeFile(const std::string& path, std::string_view contents);

// The sorted paths of a folder's files with this extension, such as ".cl".
std::vector<std::string> listFiles(const std::string& folder, std::string_view extension);

}  // namespace cl2cm::test
