// Objects with static storage, which a pass changes. With an argument, it loses 64 bytes.
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

static std::vector<int> numbers = {1, 2, 3};         // NOLINT(cert-err58-cpp)
static thread_local std::string of_thread(100, 'x'); // NOLINT(cert-err58-cpp)
static char *volatile lost;

static std::map<int, std::string> &names()
{
    static std::map<int, std::string> made_at_first_use;
    return made_at_first_use;
}

static int lose_for_each_word()
{
    for (std::string word; std::cin >> word;)
        lost = new char[64];
    return 0;
}

int main(int argc, char **argv)
{
    const std::string mode = argc > 1 ? argv[1] : "";

    if (mode == "read")
        return lose_for_each_word();
    if (mode == "read_unsynced") {
        std::ios::sync_with_stdio(false);
        return lose_for_each_word();
    }
    if (numbers.size() != 3 || of_thread.size() != 100 || !names().empty())
        return 9;
    numbers.resize(1000);
    of_thread.append(1000, 'y');
    try {
        throw std::runtime_error(of_thread);
    } catch (const std::exception &error) {
        names()[1] = error.what();
    }
    if (argc > 1)
        lost = new char[64];
    std::cout << "done\n";
    return 0;
}
