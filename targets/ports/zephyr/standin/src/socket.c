/* One UDP socket at a time, behind the imitation radio. Opening it sets off the planned faults. */
#include <errno.h>
#include <esp_wifi.h>
#include <string.h>
#include <zephyr/kernel.h>
#include <zephyr/logging/log.h>
#include <zephyr/net/net_if.h>
#include <zephyr/net/socket.h>
#include <zephyr/random/random.h>

#include "standin.h"

LOG_MODULE_REGISTER(esp32_wifi_adapter, LOG_LEVEL_ERR);

enum { BEACON_NS = 102400000, LARGEST_DATAGRAM = 1472 };

typedef struct {
    int length;
    uint8_t bytes[LARGEST_DATAGRAM];
} datagram;

extern struct k_heap _system_heap;

K_MSGQ_DEFINE(standin_delivered, sizeof(datagram), CONFIG_NET_PKT_RX_COUNT, 4);
/* Static, so that it does not count towards the application's stack. */
static datagram scratch;
static int open_socket = -1, sockets_opened, crash_at, allocation_error_at;
static size_t leak;

__attribute__((constructor)) static void plan_faults(void)
{
    crash_at = (int)standin_setting("QRIG_STANDIN_CRASH", 0);
    allocation_error_at = (int)standin_setting("QRIG_STANDIN_ALLOCATION_ERROR", 0);
    leak = (size_t)standin_setting("QRIG_STANDIN_LEAK", 0);
}

static int fail(int error)
{
    errno = error;
    return -1;
}

int zsock_socket(int family, int type, int proto)
{
    static const int *volatile nowhere;

    if ((family != AF_INET && family != AF_INET6) || type != SOCK_DGRAM || proto != IPPROTO_UDP) {
        return fail(EPROTONOSUPPORT);
    }
    if (open_socket >= 0) {
        return fail(ENFILE);
    }
    if (++sockets_opened == crash_at) {
        return *nowhere;
    }
    if (sockets_opened == allocation_error_at) {
        LOG_ERR("memory allocation failed");
    }
    _system_heap.heap.standin_allocated += leak;
    k_msgq_purge(&standin_delivered);
    open_socket = standin_udp_open(family == AF_INET6);
    return open_socket;
}

int zsock_connect(int sock, const struct sockaddr *addr, socklen_t addrlen)
{
    const struct sockaddr_in *peer = (const struct sockaddr_in *)addr;
    const struct sockaddr_in6 *peer6 = (const struct sockaddr_in6 *)addr;
    bool is_ipv6 = peer->sin_family == AF_INET6;

    if (addrlen != (is_ipv6 ? sizeof *peer6 : sizeof *peer)) {
        return fail(EINVAL);
    }
    /* Zephyr draws the local port from the entropy device. */
    (void)sys_rand32_get();
    return standin_udp_connect(sock, is_ipv6,
                               is_ipv6 ? peer6->sin6_addr.s6_addr : peer->sin_addr.s4_addr,
                               htons(peer->sin_port));
}

ssize_t zsock_send(int sock, const void *buf, size_t len, int flags)
{
    (void)flags;
    if (len > LARGEST_DATAGRAM) {
        return fail(ENOMEM);
    }
    return standin_link_is_up() ? standin_udp_send(sock, buf, len) : fail(ENETDOWN);
}

/* False if the deadline comes first. */
static bool wait_until_awake(int64_t deadline)
{
    wifi_ps_type_t mode;
    int64_t now = standin_host_ns(), beacon = (now / BEACON_NS + 1) * BEACON_NS;

    esp_wifi_get_ps(&mode);
    if (mode == WIFI_PS_NONE) {
        return true;
    }
    standin_sleep_ns(MIN(beacon, deadline) - now);
    return beacon <= deadline;
}

static void deliver(int sock)
{
    while ((scratch.length = standin_udp_receive(sock, scratch.bytes, LARGEST_DATAGRAM)) >= 0) {
        if (standin_link_is_up()) {
            k_msgq_put(&standin_delivered, &scratch, K_NO_WAIT);
        }
    }
}

int zsock_poll(struct zsock_pollfd *fds, int nfds, int timeout)
{
    int64_t left = (int64_t)timeout * 1000000, deadline = standin_host_ns() + left;

    if (nfds != 1 || timeout < 0) {
        return fail(EINVAL);
    }
    while (standin_delivered.used_msgs == 0 && left >= 0) {
        if (standin_udp_wait(fds->fd, left) && wait_until_awake(deadline)) {
            deliver(fds->fd);
        }
        left = deadline - standin_host_ns();
    }
    fds->revents = standin_delivered.used_msgs > 0 ? ZSOCK_POLLIN : 0;
    return fds->revents != 0;
}

ssize_t zsock_recv(int sock, void *buf, size_t max_len, int flags)
{
    if (sock != open_socket || flags != ZSOCK_MSG_DONTWAIT) {
        return fail(EINVAL);
    }
    if (k_msgq_get(&standin_delivered, &scratch, K_NO_WAIT) != 0) {
        return fail(EAGAIN);
    }
    size_t length = MIN((size_t)scratch.length, max_len);
    memcpy(buf, scratch.bytes, length);
    return (ssize_t)length;
}

int zsock_close(int sock)
{
    if (sock != open_socket) {
        return fail(EBADF);
    }
    standin_udp_close(sock);
    open_socket = -1;
    return 0;
}

int zsock_inet_pton(sa_family_t family, const char *src, void *dst)
{
    return standin_parse_address(family == AF_INET6, src, dst);
}

struct in6_addr *net_if_ipv6_get_global_addr(enum net_addr_state state, struct net_if **iface)
{
    static struct in6_addr loopback = {.s6_addr[15] = 1};
    (void)state;
    (void)iface;

    return standin_link_is_up() && standin_setting("QRIG_STANDIN_ROUTER", 1) ? &loopback : NULL;
}
