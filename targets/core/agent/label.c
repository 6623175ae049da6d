/* What the image is. The harness finds this text in a file, and hears it in the greeting. It has a
 * file of its own so that the compiler cannot split it up. */
#include "label.h"

const char qr_image_label[] = QR_LABEL_MARK "build=" QR_BUILD_ID QR_LABEL_FIELDS;
