#include "measure/provenance/provenance.h"

#include "measure/provenance/settings.h"
#include "support/files.h"
#include "support/json.h"
#include "support/memory.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The value on the first line that begins with the key, without quotes; or null. */
static json_t *field_of_file(const char *path, const char *key)
{
    FILE *file = fopen(path, "re");
    json_t *value = NULL;
    char line[256];

    while (file && !value && fgets(line, sizeof line, file)) {
        if (!text_starts_with(line, key))
            continue;
        char *start = line + strlen(key) + strspn(line + strlen(key), " \t:=\"");
        start[strcspn(start, "\"\n")] = '\0';
        value = json_text(start);
    }
    if (file)
        fclose(file);
    return value ? value : json_null();
}

static json_t *network_json(const json_t *ranks)
{
    struct string_list devices = {0}, names = {0};
    json_t *hosts = json_object(), *rank;
    size_t index;

    json_array_foreach (ranks, index, rank)
        json_object_set_new(hosts, json_text_at(rank, "host"), json_true());
    if (access("/sys/class/infiniband", R_OK) == 0)
        folder_list("/sys/class/infiniband", "", &devices);
    for (size_t i = 0; i < devices.count; i++)
        if (*basename(devices.items[i]) != '.')
            string_list_add(&names, basename(devices.items[i]));

    char *list = string_list_join(&names, " ");
    char *text = xasprintf("%zu ranks on %zu node%s; RDMA devices where memslope ran: %s",
                           json_array_size(ranks), json_object_size(hosts),
                           json_object_size(hosts) == 1 ? "" : "s", *list ? list : "none");
    json_t *network = json_text(text);
    free(text);
    free(list);
    string_list_free(&names);
    string_list_free(&devices);
    json_decref(hosts);
    return network;
}

/* The C runtime's start-up files add their own compiler first, so the last is the program's. */
static void note_compiler(json_t *environment, const Elf_Data *comments)
{
    const char *text = comments->d_buf;

    for (size_t at = 0; at < comments->d_size;) {
        char *comment = xstrndup(text + at, comments->d_size - at);
        if (*comment && !text_starts_with(comment, "Linker"))
            json_object_set_new(environment, "compiler", json_text(comment));
        at += strlen(comment) + 1;
        free(comment);
    }
}

static void note_linked(json_t *environment, Elf *elf, size_t strings, Elf_Data *dynamic)
{
    json_t *linked = json_array();
    GElf_Dyn entry;

    for (int i = 0; gelf_getdyn(dynamic, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, strings, entry.d_un.d_val) : NULL;
        if (name)
            json_array_append_new(linked, json_text(name));
    }
    json_object_set_new(environment, "linked", linked);
}

static void read_program(json_t *environment, Elf *elf)
{
    GElf_Ehdr header;
    GElf_Shdr section;
    size_t names;

    if (!gelf_getehdr(elf, &header) || elf_getshdrstrndx(elf, &names) != 0)
        return;
    json_object_set_new(environment, "pie", json_boolean(header.e_type == ET_DYN));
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

static void describe_program(json_t *environment, const char *program)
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

static void set_if_known(json_t *object, const char *key, const char *text)
{
    if (text && *text)
        json_object_set_new(object, key, json_text(text));
}

json_t *provenance_private(void)
{
    const struct passwd *account = getpwuid(geteuid());
    const char *home = getenv("HOME");
    char host[HOST_NAME_MAX + 1] = "", path[PATH_MAX];
    json_t *private = json_object();

    gethostname(host, sizeof host - 1);
    set_if_known(private, "host", host);
    set_if_known(private, "host_variable", getenv("HOSTNAME"));
    set_if_known(private, "user", account ? account->pw_name : NULL);
    set_if_known(private, "user_variable", getenv("USER"));
    set_if_known(private, "user_login", getenv("LOGNAME"));
    set_if_known(private, "home", account ? account->pw_dir : NULL);
    set_if_known(private, "home_variable", home);
    set_if_known(private, "home_resolved", home ? realpath(home, path) : NULL);
    set_if_known(private, "folder", getcwd(path, sizeof path));
    set_if_known(private, "folder_variable", getenv("PWD"));
    return private;
}

void provenance_add(json_t *result, const char *program)
{
    json_t *environment = json_object_get(result, "environment"), *library;
    const json_t *ranks = json_object_get(result, "ranks");
    size_t index;

    json_object_set_new(environment, "os", field_of_file("/etc/os-release", "PRETTY_NAME"));
    json_object_set_new(environment, "processor", field_of_file("/proc/cpuinfo", "model name"));
    if (json_array_size(ranks) > 1)
        json_object_set_new(environment, "network", network_json(ranks));
    describe_program(environment, program);
    json_object_set_new(environment, "settings", settings_json());
    json_object_set_new(environment, "private", provenance_private());
    json_array_foreach (json_object_get(result, "libraries"), index, library)
        provenance_describe_library(library, json_text_is(result, "verdict", "growing"));
}
