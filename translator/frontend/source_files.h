// The files that one compilation sees.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <set>

#include "translator/frontend/frontend.h"

namespace cl2cm::frontend {

// Serves given texts first and the disk second. It normalises each file, and notes what it asked of the disk.
class SourceFiles : public llvm::vfs::ProxyFileSystem {
 public:
  SourceFiles(const std::string& workingDirectory, Result& record);

  // The first text for a path stays.
  void add(const llvm::Twine& path, std::string_view text);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;
  bool exists(const llvm::Twine& path) override { return static_cast<bool>(status(path)); }

 private:
  std::string absolute(const llvm::Twine& path) const;

  llvm::vfs::InMemoryFileSystem memory_;
  std::set<std::string> absent_;
  Result& record_;
};

}  // namespace cl2cm::frontend
