/* An MPI test with no loop. Usage: exchange [comm | abort | leak | attributes] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *volatile lost;
static char deleted[4];

static int has(int (*ask)(int *flag))
{
    int flag = -1;

    ask(&flag);
    return flag;
}

static int note_deletion(MPI_Comm comm, int key, void *name, void *unused)
{
    (void)comm, (void)key, (void)unused;
    deleted[strlen(deleted)] = *(char *)name;
    return MPI_SUCCESS;
}

/* "b" is deleted at once. The others are left to MPI_Finalize(), which takes the newest first. */
static void set_attributes(void)
{
    static char names[] = "abc";

    for (char *name = names; *name; name++) {
        int key;

        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_deletion, &key, NULL);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, name);
        if (*name == 'b')
            MPI_Comm_delete_attr(MPI_COMM_SELF, key);
        MPI_Comm_free_keyval(&key);
    }
}

int main(int argc, char **argv)
{
    const char *what = argc > 1 ? argv[1] : "";
    char name[MPI_MAX_OBJECT_NAME];
    int provided = -1, rank, length;
    MPI_Comm copy;

    if (has(MPI_Initialized) || has(MPI_Finalized))
        return 9;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    if (provided != MPI_THREAD_FUNNELED || !has(MPI_Initialized) || has(MPI_Finalized))
        return 9;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    /* A name outlasts the pass that gave it. */
    MPI_Comm_get_name(MPI_COMM_WORLD, name, &length);
    if (strcmp(what, "abort") == 0 && rank == 1 && strcmp(name, "renamed") == 0) {
        fputs("it has been renamed\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 3);
    }
    MPI_Comm_set_name(MPI_COMM_WORLD, "renamed");

    MPI_Comm_dup(MPI_COMM_SELF, &copy);
    if (strcmp(what, "comm") != 0)
        MPI_Comm_free(&copy);
    if (strcmp(what, "leak") == 0 && rank == 1)
        lost = malloc(300);
    if (strcmp(what, "attributes") == 0)
        set_attributes();
    MPI_Finalize();
    if (*deleted && strcmp(deleted, "bca") != 0)
        return 8;
    return has(MPI_Initialized) && has(MPI_Finalized) ? 0 : 9;
}
