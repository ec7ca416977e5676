// A C++ cache that never evicts.
#include <list>
#include <memslope.h>

namespace mesh
{
class cache
{
  public:
    __attribute__((noinline)) void add(long key)
    {
        keys.push_back(key); /* @add */
    }

  private:
    std::list<long> keys;
};
} // namespace mesh

int main()
{
    mesh::cache cache;

    for (long i = 0, n = memslope_begin(100); i < n; i++) {
        cache.add(i);
        memslope_tick();
    }
}
