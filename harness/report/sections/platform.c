/* Where and how a result was measured. */
#include "model/libraries.h"
#include "report/escape.h"
#include "report/sections/sections.h"
#include "support/units.h"

/* "" for no text. */
static const char *led(const char *lead, const char *text)
{
    return *text ? pool_printf("%s%s", lead, text) : "";
}

/* Its value is the parts that are not empty, joined by commas. With none, there is no row. */
#define ADD_ROW(table, label, ...) add_row(table, label, (const char *[]){__VA_ARGS__, NULL})

static void add_row(struct table *table, const char *label, const char *const *parts)
{
    struct texts given = {0};

    for (; *parts; parts++)
        if (**parts)
            *LIST_PUSH(given) = *parts;
    if (given.count == 0)
        return;
    LIST_PUSH(*table);
    table_add(table, ALIGN_LEFT, TONE_FAINT, label);
    table_add(table, ALIGN_LEFT, TONE_PLAIN, texts_join(given, ", "));
}

/* One that cannot be seen in a process, as the C runtime, is taken to be there. */
static bool is_in_use(const struct result *result, const struct library_spec *library)
{
    if (strcmp(library->name, "mpi") == 0)
        return result_mpi(result) || result_rank_count(result) > 1;
    if (!library->identity.symbol && !library->implements)
        return true;
    FOR_EACH (site, result->sites)
        if (library->archive && strcmp(site->library, library->archive) == 0)
            return true;
    return LIST_FIND(result->libraries, library->name);
}

static bool may_matter(const struct result *result, const char *setting)
{
    const struct result_library *mpi = result_mpi(result);
    bool is_listed = false;

    FOR_EACH_LIBRARY (library) {
        if (!words_match(library->settings, setting))
            continue;
        if (is_in_use(result, library) || (mpi && words_match(library->derivatives, mpi->name)))
            return true;
        is_listed = true;
    }
    return !is_listed;
}

static struct texts settings_that(const struct result *result, bool matter)
{
    struct texts settings = {0};

    FOR_EACH (setting, result->environment.settings)
        if (may_matter(result, setting->name) == matter)
            texts_add(&settings, "%s=%s", setting->name, setting->text);
    return settings;
}

static const char *options_text(const struct measure_options *options)
{
    struct texts parts = {0};

    FOR_EACH_STORED_OPTION (spec) {
        const struct texts values = option_values(spec, options);
        if (option_is_given(spec, options))
            texts_add(&parts, "--%s%s", spec->name,
                      led(" ", option_is_list(spec) ? escape_shell_words(values)
                                                    : texts_join(values, " ")));
    }
    return texts_join(parts, ", ");
}

void section_platform(struct document *document, const struct result *result)
{
    const struct result_environment *machine = &result->environment;
    struct table table = {0};

    TABLE_ROW(&table, "what", "as measured");
    FOR_EACH (library, result->libraries)
        ADD_ROW(&table, library_title(library->name), library->version,
                led("device ", library->device), led("installed from ", library->origin),
                library->path);
    ADD_ROW(&table, "Operating system", machine->os, led("Linux ", machine->kernel),
            led("glibc ", machine->glibc));
    ADD_ROW(&table, "Hardware", machine->machine, machine->processor);
    ADD_ROW(&table, "Network", machine->network);
    ADD_ROW(&table, "Compiler", machine->compiler);
    ADD_ROW(&table, "Library settings", texts_join(settings_that(result, true), ", "));
    ADD_ROW(&table, "Command", escape_shell_words(result->command));
    ADD_ROW(&table, "Launcher", escape_shell_words(machine->launcher));
    ADD_ROW(&table, "Measured by", led("memslope ", machine->memslope),
            options_text(&result->options));
    if (table.count > 1)
        *document_table(document) = table;

    const struct texts idle = settings_that(result, false);
    if (idle.count > 0)
        document_code(document_fold(document, "Settings of libraries that were not loaded"), "text",
                      idle);
}

void section_builds(struct document *document, const struct result *result)
{
    FOR_EACH (library, result->libraries) {
        const char *title = pool_printf("How %s was built (%s)", library_title(library->name),
                                        library->details_from);
        if (library->details.count > 0)
            document_code(document_fold(document, title), "text", library->details);
    }
}

void section_footer(struct document *document, const struct result *result)
{
    const size_t launches = result->search.launches.count;
    struct texts parts = {0};
    double seconds = 0;

    if (launches == 0)
        return;
    FOR_EACH (library, result->libraries)
        texts_add(&parts, "%s %s", library->name, library->version);
    if (result_rank_count(result) > 1)
        texts_add(&parts, "%d ranks", result_rank_count(result));
    FOR_EACH (launch, result->search.launches)
        seconds += launch->seconds;
    texts_add(&parts, "%zu launch%s in %s", launches, launches == 1 ? "" : "es",
              format_duration(seconds).text);
    document_gap(document);
    document_aside(document, "%s: %s", result->ranks.count ? result->ranks.items[0].program : "",
                   texts_join(parts, ", "));
}
