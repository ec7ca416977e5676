/* Interpolates with a new spline. With `leak`, the accelerator of 24 B is not freed. */
#include "../case.h"

#include <gsl/gsl_spline.h>

int main(int argc, char **argv)
{
    static const double x[] = {0, 1, 2, 3, 4}, y[] = {0, 1, 4, 9, 16};
    bool leak = asked(argc, argv, "leak");

    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        gsl_interp_accel *accelerator = gsl_interp_accel_alloc();
        gsl_spline *spline = gsl_spline_alloc(gsl_interp_cspline, 5);

        gsl_spline_init(spline, x, y, 5);
        REQUIRE(gsl_spline_eval(spline, 2.5, accelerator) > 4);
        gsl_spline_free(spline);
        if (!leak)
            gsl_interp_accel_free(accelerator);
        memslope_tick();
    }
    return 0;
}
