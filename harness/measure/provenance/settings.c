#include "measure/provenance/settings.h"

#include "model/libraries.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_VALUE = 200, TOKEN_LENGTH = 16 };

static bool mentions_any(const char *name, const char *const *words)
{
    while (*words && !strcasestr(name, *words))
        words++;
    return *words;
}

bool setting_name_is_secret(const char *name)
{
    return mentions_any(name, (const char *[]){"secret", "token", "passw", "passphrase", "_pass",
                                               "_key", "-key", "apikey", "credential", "auth_",
                                               "_auth", "cookie", "private", NULL});
}

/* A setting is a number or a list of short words: no path, address or long run of gibberish. */
static bool is_plain_value(const char *value)
{
    size_t run = 0;

    for (const char *at = value; *at; at++) {
        run = isalnum((unsigned char)*at) ? run + 1 : 0;
        if (run >= TOKEN_LENGTH || (!run && !strchr("_,;:^+-", *at)))
            return false;
    }
    return strlen(value) <= LONGEST_VALUE && !setting_name_is_secret(value);
}

bool setting_is_public(const char *name, const char *value)
{
    bool is_listed = false;

    FOR_EACH_LIBRARY (library)
        is_listed |= words_match(library->settings, name);
    for (const char *at = name; *at && is_listed; at++)
        is_listed = isalnum((unsigned char)*at) || *at == '_';
    return is_listed && !setting_name_is_secret(name) && is_plain_value(value) &&
           !mentions_any(name, (const char *[]){"host", "addr", "user", NULL});
}

struct named_texts settings_of_process(void)
{
    struct named_texts settings = {0};

    for (char **variable = environ; *variable; variable++) {
        const char *equals = strchr(*variable, '=');
        const char *name = pool_printf("%.*s", (int)strcspn(*variable, "="), *variable);
        if (equals && setting_is_public(name, equals + 1))
            named_text_set(&settings, name, equals + 1);
    }
    return settings;
}
