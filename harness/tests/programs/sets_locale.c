/* A library that takes up the user's locale as it is loaded, before the tracker starts. */
#include <locale.h>
#include <stdlib.h>

__attribute__((constructor)) static void set_locale(void)
{
    if (!setlocale(LC_ALL, ""))
        abort();
}
