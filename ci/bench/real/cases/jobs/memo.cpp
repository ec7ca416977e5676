// Usage: memo STEPS [leak]. With `leak`, the table is keyed by time, and so never hits.
#include <cmath>
#include <cstdlib>
#include <map>
#include <unistd.h>
#include <vector>

class Eos
{
  public:
    const std::vector<double> &table(double temperature)
    {
        auto &values = memo[temperature];

        if (values.empty())
            values.assign(200, std::sin(temperature));
        return values;
    }

  private:
    std::map<double, std::vector<double>> memo;
};

int main(int argc, char **argv)
{
    const long steps = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0;
    const bool leak = argc > 2;
    Eos eos;

    for (long step = 0; step < steps; step++) {
        eos.table(leak ? step : step % 7);
        usleep(1000);
    }
    return 0;
}
