/* Plans transforms of 200 sizes, which FFTW's wisdom remembers. With `leak`, the plans stay. */
#include "../case.h"

#include <fftw3.h>

int main(int argc, char **argv)
{
    static fftw_complex signal[256], spectrum[256];
    bool leak = asked(argc, argv, "leak");

    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        fftw_plan plan =
            fftw_plan_dft_1d(16 + i % 200, signal, spectrum, FFTW_FORWARD, FFTW_ESTIMATE);

        fftw_execute(plan);
        if (!leak)
            fftw_destroy_plan(plan);
        memslope_tick();
    }
    return 0;
}
