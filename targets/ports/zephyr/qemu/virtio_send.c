/* Zephyr 4.3's virtio network driver has one buffer to send from, and writes the next frame into it
 * without waiting for QEMU to take the last. This makes each send wait. */
#include <zephyr/drivers/virtio.h>
#include <zephyr/drivers/virtio/virtqueue.h>
#include <zephyr/kernel.h>

enum { SEND_QUEUE = 1 };

static const struct device *const bus = DEVICE_DT_GET(DT_PARENT(DT_NODELABEL(qrig_wire)));
static K_SEM_DEFINE(taken, 0, 1);

__typeof__(virtq_add_buffer_chain) __real_virtq_add_buffer_chain, __wrap_virtq_add_buffer_chain;

static void on_taken(void *unused, uint32_t length)
{
    (void)unused;
    (void)length;
    k_sem_give(&taken);
}

int __wrap_virtq_add_buffer_chain(struct virtq *queue, struct virtq_buf *buffers, uint16_t count,
                                  uint16_t readable, virtq_receive_callback callback, void *context,
                                  k_timeout_t timeout)
{
    bool is_frame = callback == NULL && queue == virtio_get_virtqueue(bus, SEND_QUEUE);
    int status = __real_virtq_add_buffer_chain(queue, buffers, count, readable,
                                               is_frame ? on_taken : callback, context, timeout);

    if (status != 0 || !is_frame) {
        return status;
    }
    virtio_notify_virtqueue(bus, SEND_QUEUE);
    return k_sem_take(&taken, K_SECONDS(10));
}
