#include "translator/frontend/source_files.h"

#include <llvm/Support/MemoryBuffer.h>

#include "translator/frontend/limits.h"

namespace cl2cm::frontend {

SourceFiles::SourceFiles(const std::string& workingDirectory, Result& record)
    : ProxyFileSystem(llvm::vfs::createPhysicalFileSystem()), record_(record) {
  if (!workingDirectory.empty()) (void)getUnderlyingFS().setCurrentWorkingDirectory(workingDirectory);
  const auto directory = getUnderlyingFS().getCurrentWorkingDirectory();
  (void)memory_.setCurrentWorkingDirectory(directory ? *directory : "/");
}

std::string SourceFiles::absolute(const llvm::Twine& path) const {
  llvm::SmallString<256> text;
  path.toVector(text);
  (void)memory_.makeAbsolute(text);
  llvm::sys::path::remove_dots(text);
  return text.str().str();
}

void SourceFiles::add(const llvm::Twine& path, std::string_view text) {
  memory_.addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text));
}

llvm::ErrorOr<llvm::vfs::Status> SourceFiles::status(const llvm::Twine& path) {
  if (auto known = memory_.status(path)) return known;
  const std::string name = absolute(path);
  auto onDisk = ProxyFileSystem::status(name);
  if (!onDisk) {
    if (absent_.insert(name).second) record_.absentFiles.push_back(name);
    return onDisk;
  }
  if (onDisk->isDirectory()) return llvm::vfs::Status::copyWithNewName(*onDisk, path);
  // Reading a pipe or a device might never end.
  if (!onDisk->isRegularFile()) return std::make_error_code(std::errc::not_supported);
  if (onDisk->getSize() > kMaxSourceBytes) return std::make_error_code(std::errc::file_too_large);
  const auto contents = getUnderlyingFS().getBufferForFile(name, -1, false, true);
  if (!contents) return contents.getError();
  record_.includedFiles.push_back({name, (*contents)->getBuffer().str()});
  add(name, normalizeSource(record_.includedFiles.back().text));
  return memory_.status(path);
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> SourceFiles::openFileForRead(const llvm::Twine& path) {
  const auto found = status(path);
  if (!found) return found.getError();
  if (found->isDirectory()) return std::make_error_code(std::errc::is_a_directory);
  return memory_.openFileForRead(path);
}

}  // namespace cl2cm::frontend
