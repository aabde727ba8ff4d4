#include <cstdlib>
#include <new>

// The program's malloc and operator delete are mimalloc's. Its operator new, as Debian builds it,
// aborts when memory runs out, and a run's limit on memory depends on the new-handler.

void* operator new(std::size_t size) {
  while (true) {
    if (void* memory = std::malloc(size)) return memory;
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) throw std::bad_alloc();
    handler();
  }
}

void* operator new[](std::size_t size) { return operator new(size); }
