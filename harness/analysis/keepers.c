#include "analysis/keepers.h"

#include "model/libraries.h"
#include "symbols/python_files.h"

static const double LEAST_SITE_SHARE = 0.2;     /* of the steepest, for another to have a finding */
static const double MOST = 0.5, NOTABLE = 0.05; /* shares of a site */

static const double FAR_MORE = 2; /* times what the script holds */

static struct result_finding finding_against(enum party party, enum evidence evidence,
                                             const char *library, const char *held_by)
{
    return (struct result_finding){"python", party, evidence, library, .held_by = held_by};
}

/* The standard library only keeps things for others, so what it holds is nobody's. */
static struct result_finding weigh_holder(const struct result_site *site,
                                          const struct result_holder *holder)
{
    if (*holder->package)
        return finding_against(PARTY_LIBRARY, EVIDENCE_KEPT_OBJECTS, holder->package,
                               holder->symbol);
    if (!holder->in_script)
        return (struct result_finding){0};
    if (*holder->container)
        return finding_against(PARTY_UNKNOWN, EVIDENCE_KEPT_OBJECTS, holder->container,
                               holder->symbol);
    return finding_against(PARTY_CALLER, EVIDENCE_KEPT_OBJECTS, site->library, holder->symbol);
}

bool keepers_is_in_package(const struct result_site *site)
{
    bool is_under_python = false;

    FOR_EACH (frame, site->frames) {
        if (*frame->package && strcmp(frame->package, site->library) == 0)
            return true;
        is_under_python |= *frame->language != '\0';
    }
    return is_under_python && python_file_is_extension(site->library);
}

/* Python code cannot lose an object, so it is the fault of native code that had it. */
static struct result_finding weigh_loss(const struct result_site *site)
{
    const struct library_spec *python = library_named("python");

    if (site_is_in_program(site) || words_match(python->containers, site->library))
        return finding_against(PARTY_UNKNOWN, EVIDENCE_LOST_OBJECTS, site->library, "");
    if (keepers_is_in_package(site))
        return finding_against(PARTY_LIBRARY, EVIDENCE_LOST_OBJECTS, site->library, "");
    return (struct result_finding){0};
}

static bool runs_python(const struct result_site *site)
{
    FOR_EACH (frame, site->frames)
        if (*frame->language)
            return !site_is_in_program(site) || *site->caller->language;
    return false;
}

static double share_of(const struct result_site *site, const struct result_holder *variable)
{
    FOR_EACH (holder, site->holders)
        if (strcmp(holder->module, variable->module) == 0 &&
            strcmp(holder->symbol, variable->symbol) == 0 &&
            strcmp(holder->offset, variable->offset) == 0)
            return holder->share;
    return 0;
}

static double slope_held_by(const struct result *result, const struct result_holder *variable)
{
    double slope = 0;

    FOR_EACH (site, result->sites)
        slope += site->slope * share_of(site, variable);
    return slope;
}

/*
 * A package may list its live objects, as h5py does, and that list grows while the script keeps
 * them. So a package's variable gives way to one of the script that shares a site with it.
 */
static const struct result_holder *keeper_of(const struct result *result,
                                             const struct result_holder *holder)
{
    FOR_EACH (site, result->sites)
        FOR_EACH (other, site->holders)
            if (*holder->package && other->in_script && !*other->container &&
                other->share >= NOTABLE && share_of(site, holder) > 0)
                return other;
    return holder;
}

static struct result_finding weigh_site(const struct result *result, const struct result_site *site)
{
    if (site->holders.count > 0 && site->holders.items->share > MOST)
        return weigh_holder(site, keeper_of(result, site->holders.items));
    return site->lost.value > MOST * site->slope ? weigh_loss(site) : (struct result_finding){0};
}

/* Pointers cannot tell a list of live objects from a leak beside them, so a heavy one is named. */
static struct result_finding weigh_list(const struct result *result, const struct result_site *site)
{
    const struct result_holder *list = site->holders.items;

    if (site->holders.count == 0 || list->share <= MOST ||
        slope_held_by(result, list) <= FAR_MORE * slope_held_by(result, keeper_of(result, list)))
        return (struct result_finding){0};
    return finding_against(PARTY_UNKNOWN, EVIDENCE_LISTED_OBJECTS, list->package, list->symbol);
}

static bool is_found(const struct result *result, const struct result_finding *finding)
{
    FOR_EACH (earlier, result->blame)
        if (earlier->party == finding->party && earlier->evidence == finding->evidence &&
            (finding->party == PARTY_CALLER ? strcmp(earlier->held_by, finding->held_by) == 0
                                            : strcmp(earlier->library, finding->library) == 0))
            return true;
    return false;
}

static void add_finding(struct result *result, struct result_finding finding)
{
    if (finding.party && !is_found(result, &finding))
        *LIST_PUSH(result->blame) = finding;
}

/* The handles of objects that a package keeps at the same line are that package's too. */
static void pass_on_handles(struct result *result, const struct result_site *site,
                            const char *package)
{
    FOR_EACH (finding, result->blame) {
        if (finding->evidence == EVIDENCE_HANDLES && finding->party == PARTY_CALLER &&
            site->caller && frames_are_equal(finding->created_at, site->caller)) {
            finding->party = PARTY_INTERMEDIARY;
            finding->library = package;
            finding->entry = site->entry;
            finding->caller = site->caller;
            finding->created_at = NULL;
        }
    }
}

void keepers_blame(struct result *result)
{
    double steepest = 0;

    FOR_EACH (site, result->sites) {
        if (strcmp(site->metric, "heap") != 0)
            continue;
        steepest = fmax(steepest, site->slope);

        const struct result_finding finding =
            runs_python(site) ? weigh_site(result, site) : (struct result_finding){0};
        if (finding.party == PARTY_LIBRARY && finding.evidence == EVIDENCE_KEPT_OBJECTS &&
            strcmp(finding.library, site->library) == 0)
            pass_on_handles(result, site, finding.library);
        if (finding.party && site->slope >= LEAST_SITE_SHARE * steepest) {
            add_finding(result, finding);
            add_finding(result, weigh_list(result, site));
        }
    }
}
