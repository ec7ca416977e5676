#include "report/site_sentence.h"

#include "report/query.h"
#include "report/sentence.h"
#include "support/json.h"
#include "support/memory.h"
#include "symbols/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double NEARLY_ALL = 0.9;

/* Joins the parts, and frees them. */
static char *joined(struct string_list *parts, const char *separator)
{
    char *text = string_list_join(parts, separator);

    string_list_free(parts);
    return text;
}

/* Adds a part that ends in `text`, and frees that. */
static void add(struct string_list *parts, const char *lead, char *text)
{
    string_list_take(parts, xasprintf("%s%s", lead, text));
    free(text);
}

char *site_library_text(const json_t *object)
{
    const char *library = json_text_at(object, "library");
    const char *suffix = text_starts_with(library, "lib") ? strstr(library, ".so") : NULL;

    return xstrndup(library, suffix ? (size_t)(suffix - library) : strlen(library));
}

static char *entry_text(const json_t *object)
{
    return name_brief(json_text_at(object, "entry"));
}

static char *line_text(const json_t *frame)
{
    const char *file = basename(json_text_at(frame, "file"));
    const double line = json_number_at(frame, "line");

    return line > 0 ? xasprintf("%s:%.0f", file, line) : xstrdup(file);
}

static bool has(const json_t *object, const char *key)
{
    return *json_text_at(object, key) != '\0';
}

char *site_frame_text(const json_t *frame)
{
    char *name = has(frame, "function")
                     ? name_brief(json_text_at(frame, "function"))
                     : xasprintf("%s%s%s", json_text_at(frame, "module"),
                                 has(frame, "module") ? "+" : "", json_text_at(frame, "offset"));
    if (!has(frame, "file"))
        return name;

    char *line = line_text(frame), *text = xasprintf("%s (%s)", name, line);
    free(line);
    free(name);
    return text;
}

char *site_place_text(const json_t *frame)
{
    return has(frame, "file") ? line_text(frame) : site_frame_text(frame);
}

/* How many frames from this one on are nameless and in one module. */
static size_t nameless_run(const json_t *frames, size_t first)
{
    const char *module = json_text_at(json_array_get(frames, first), "module");
    size_t end = first;

    while (end < json_array_size(frames) && !has(json_array_get(frames, end), "function") &&
           json_text_is(json_array_get(frames, end), "module", module))
        end++;
    return end - first;
}

char *site_frames_text(const json_t *frames, size_t first)
{
    struct string_list parts = {0};

    for (size_t i = first; i < json_array_size(frames); i++) {
        const size_t run = nameless_run(frames, i);
        string_list_take(&parts, site_frame_text(json_array_get(frames, i)));
        if (run > 2) {
            string_list_take(&parts, xasprintf("%zu more", run - 1));
            i += run - 1;
        }
    }
    return joined(&parts, " < ");
}

static struct formatted amount_at(const json_t *result, const json_t *item, const char *key)
{
    return sentence_amount(query_metric(result, json_text_at(item, "metric")),
                           json_number_at(item, key));
}

char *site_sentence(const json_t *result, const json_t *site)
{
    const json_t *caller = json_object_get(site, "caller");
    struct string_list parts = {0};

    string_list_take(&parts, xasprintf("%s per %s", amount_at(result, site, "slope").text,
                                       sentence_step(result)));
    if (query_site_is_in_program(site)) {
        string_list_add(&parts, "in the program");
        if (has(site, "entry"))
            add(&parts, "by ", entry_text(site));
        add(&parts, has(site, "entry") ? "called from " : "at ", site_frame_text(caller));
    } else {
        if (has(site, "library"))
            add(&parts, "in ", site_library_text(site));
        if (has(site, "entry"))
            add(&parts, "under ", entry_text(site));
        if (json_is_object(caller))
            add(&parts, "called from ", site_place_text(caller));
    }
    return joined(&parts, ", ");
}

static char *chain_text(const json_t *chain)
{
    struct string_list parts = {0};
    const json_t *link;
    size_t index;

    json_array_foreach (chain, index, link) {
        char *library = site_library_text(link), *entry = entry_text(link);
        string_list_take(&parts, xasprintf("%s (%s)", library, entry));
        free(library);
        free(entry);
    }
    return joined(&parts, " -> ");
}

static void add_fate(struct string_list *lines, const json_t *site)
{
    const json_t *released = json_object_get(site, "released_by_exit");
    const double left =
        json_number_at(site, "retained_at_exit") / fmax(1, json_number_at(site, "retained"));

    if (json_is_true(released))
        string_list_add(lines, "released by exit, so exit-time leak checkers miss it");
    else if (json_is_false(released) && left < NEARLY_ALL)
        string_list_take(lines, xasprintf("%.0f%% is never released", 100 * left));
    else if (json_is_false(released))
        string_list_add(lines, "never released");
}

struct string_list site_details(const json_t *site)
{
    const json_t *chain = json_object_get(site, "chain");
    const json_t *telling = json_object_get(site, "telling_frames");
    const json_t *suppression = json_object_get(site, "suppression");
    const size_t told = json_equal(json_array_get(telling, 0), json_object_get(site, "caller"));
    struct string_list lines = {0};

    if (json_array_size(chain) > 1)
        add(&lines, "through ", chain_text(chain));
    if (json_array_size(telling) > told)
        add(&lines, "within ", site_frames_text(telling, told));
    if (suppression)
        string_list_take(&lines, xasprintf("suppressed by '%s' (%s, line %.0f)",
                                           json_text_at(suppression, "name"),
                                           json_text_at(suppression, "file"),
                                           json_number_at(suppression, "line")));
    else
        add_fate(&lines, site);
    return lines;
}

char *site_cost_sentence(const json_t *result, const json_t *cost)
{
    struct string_list parts = {0};

    string_list_take(&parts, xasprintf("%s of %s", amount_at(result, cost, "retained").text,
                                       json_text_at(cost, "metric")));
    add(&parts, " in ", site_library_text(cost));
    if (has(cost, "entry"))
        add(&parts, ", mostly under ", entry_text(cost));
    return joined(&parts, "");
}
