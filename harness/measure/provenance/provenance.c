#include "measure/provenance/provenance.h"

#include "measure/provenance/settings.h"
#include "support/files.h"
#include "support/map.h"
#include "support/memory.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The value on the first line that begins with the key, without quotes; or NULL. */
static const char *field_of_file(const char *path, const char *key)
{
    FILE *file = fopen(path, "re");
    const char *value = NULL;
    char line[256];

    while (file && !value && fgets(line, sizeof line, file)) {
        if (!text_starts_with(line, key))
            continue;
        char *start = line + strlen(key) + strspn(line + strlen(key), " \t:=\"");
        start[strcspn(start, "\"\n")] = '\0';
        value = pool_printf("%s", start);
    }
    if (file)
        fclose(file);
    return value;
}

static const char *describe_network(const struct result *result)
{
    struct string_list devices = {0};
    struct texts names = {0};
    struct map hosts = {0};

    FOR_EACH (rank, result->ranks)
        map_put(&hosts, map_mix_text(0, rank->host), rank);
    if (access("/sys/class/infiniband", R_OK) == 0)
        folder_list("/sys/class/infiniband", "", &devices);
    for (size_t i = 0; i < devices.count; i++)
        if (*basename(devices.items[i]) != '.')
            texts_add(&names, "%s", basename(devices.items[i]));

    const char *text = pool_printf("%zu ranks on %zu node%s; RDMA devices where memslope ran: %s",
                                   result->ranks.count, hosts.count, hosts.count == 1 ? "" : "s",
                                   names.count ? texts_join(names, " ") : "none");
    string_list_free(&devices);
    map_free(&hosts, NULL);
    return text;
}

/* The C runtime's start-up files add their own compiler first, so the last is the program's. */
static void note_compiler(struct result_environment *environment, const Elf_Data *comments)
{
    const char *text = comments->d_buf;

    for (size_t at = 0; at < comments->d_size;) {
        const char *comment = pool_keep(xstrndup(text + at, comments->d_size - at));
        if (*comment && !text_starts_with(comment, "Linker"))
            environment->compiler = comment;
        at += strlen(comment) + 1;
    }
}

static void note_linked(struct result_environment *environment, Elf *elf, size_t strings,
                        Elf_Data *dynamic)
{
    GElf_Dyn entry;

    LIST_BEGIN(environment->linked);
    for (int i = 0; gelf_getdyn(dynamic, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, strings, entry.d_un.d_val) : NULL;
        if (name)
            texts_add(&environment->linked, "%s", name);
    }
}

static void read_program(struct result_environment *environment, Elf *elf)
{
    GElf_Ehdr header;
    GElf_Shdr section;
    size_t names;

    if (!gelf_getehdr(elf, &header) || elf_getshdrstrndx(elf, &names) != 0)
        return;
    environment->pie = answer(header.e_type == ET_DYN);
    for (Elf_Scn *next = NULL; (next = elf_nextscn(elf, next)) && gelf_getshdr(next, &section);) {
        const char *name = elf_strptr(elf, names, section.sh_name);
        const bool is_comment = name && strcmp(name, ".comment") == 0;
        Elf_Data *data =
            is_comment || section.sh_type == SHT_DYNAMIC ? elf_getdata(next, NULL) : NULL;

        if (data && data->d_buf && is_comment)
            note_compiler(environment, data);
        else if (data && data->d_buf)
            note_linked(environment, elf, section.sh_link, data);
    }
}

static void describe_program(struct result_environment *environment, const char *program)
{
    char *path = path_find_program(program);
    const int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;

    if (fd >= 0) {
        elf_version(EV_CURRENT);
        Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
        read_program(environment, elf);
        elf_end(elf);
        close(fd);
    }
    free(path);
}

static void set_if_known(struct named_texts *texts, const char *key, const char *text)
{
    if (text && *text)
        named_text_set(texts, key, text);
}

struct named_texts provenance_private(void)
{
    const struct passwd *account = getpwuid(geteuid());
    const char *home = getenv("HOME");
    char host[HOST_NAME_MAX + 1] = "", path[PATH_MAX];
    struct named_texts private = {0};

    gethostname(host, sizeof host - 1);
    set_if_known(&private, "host", host);
    set_if_known(&private, "host_variable", getenv("HOSTNAME"));
    set_if_known(&private, "user", account ? account->pw_name : NULL);
    set_if_known(&private, "user_variable", getenv("USER"));
    set_if_known(&private, "user_login", getenv("LOGNAME"));
    set_if_known(&private, "home", account ? account->pw_dir : NULL);
    set_if_known(&private, "home_variable", home);
    set_if_known(&private, "home_resolved", home ? realpath(home, path) : NULL);
    set_if_known(&private, "folder", getcwd(path, sizeof path));
    set_if_known(&private, "folder_variable", getenv("PWD"));
    return private;
}

void provenance_add(struct result *result, const char *program)
{
    struct result_environment *environment = &result->environment;

    environment->os = field_of_file("/etc/os-release", "PRETTY_NAME");
    environment->processor = field_of_file("/proc/cpuinfo", "model name");
    if (result->ranks.count > 1)
        environment->network = describe_network(result);
    describe_program(environment, program);
    environment->settings = settings_of_process();
    environment->private = provenance_private();
    FOR_EACH (library, result->libraries)
        provenance_describe_library(library, result->verdict == VERDICT_GROWING);
}
