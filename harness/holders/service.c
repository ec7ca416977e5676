#include "holders/service.h"

#include "holders/look.h"
#include "record/protocol.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { BACKLOG = 64, THREAD_STACK = 1 << 20, PATIENCE_SECONDS = 10 };

static int64_t allowed_time(void)
{
    const char *text = getenv(SETTING_LOOK_TIME);
    return text ? strtoll(text, NULL, 10) : 0;
}

int service_open(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = sizeof address - 1;
    const int listener =
        allowed_time() > 0 ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;

    if (listener < 0)
        return -1;
    /* Given no name, the kernel chooses an abstract one. */
    if (bind(listener, (struct sockaddr *)&address, sizeof address.sun_family) != 0 ||
        listen(listener, BACKLOG) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0 ||
        setenv(SETTING_LOOK_SOCKET, address.sun_path + 1, true) != 0) {
        close(listener);
        return -1;
    }
    return listener;
}

/* Anyone on the node can connect. Only this user's process is looked at, and only by itself. */
static bool take_order(int connection, struct look_order *order)
{
    const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    struct ucred peer;
    socklen_t size = sizeof peer;

    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid())
        return false;
    *order =
        (struct look_order){peer.pid, .cpu_nanoseconds = allowed_time(), .connection = connection};
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return recv(connection, &order->request, sizeof order->request, MSG_WAITALL) ==
           sizeof order->request;
}

void service_answer(int listener)
{
    const int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    struct look_order order;
    pthread_attr_t attributes;
    pthread_t tracer;

    if (connection < 0)
        return;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK);
    if (take_order(connection, &order) &&
        pthread_create(&tracer, &attributes, look_answer, &order) == 0)
        pthread_join(tracer, NULL);
    pthread_attr_destroy(&attributes);
    close(connection);
}
