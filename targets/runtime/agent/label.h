#ifndef QRIG_LABEL_H
#define QRIG_LABEL_H

#define QR_LABEL_MARK "qrig-image: "

/* The mark, then fields as on the console. */
extern const char qr_image_label[];

#endif
