// Listeners that subscribe at every step. With the argument "clean" they unsubscribe too.
//
//     c++ -g $(pkg-config --cflags memslope) registry.cpp -o registry
//     memslope run -- ./registry
#include <memslope.h>

#include <functional>
#include <list>
#include <string>

int main(int argc, char **argv)
{
    const bool clean = argc > 1 && std::string(argv[1]) == "clean";
    std::list<std::function<void()>> listeners;

    const long steps = memslope_begin(1000);
    for (long step = 0; step < steps; step++) {
        listeners.emplace_back([] {});
        listeners.back()();
        if (clean)
            listeners.pop_back();
        memslope_gauge("listeners", static_cast<long long>(listeners.size()));
        memslope_tick();
    }
}
