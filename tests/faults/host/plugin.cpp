// A library that does its work in its constructor, and so under the dynamic loader's lock.
extern "C" void workForPlugin();

namespace {

[[gnu::constructor]] void start() { workForPlugin(); }

}  // namespace
