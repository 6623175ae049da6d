/* What the image is. The harness finds this text in a file, and hears it in the greeting. It has a
 * file of its own so that the compiler cannot split it up. Its size is fixed, so that images which
 * differ only in their labels have all else at the same addresses. */
#include "label.h"

__attribute__((used)) const char qr_image_label[256] = QR_LABEL_MARK QR_LABEL_FIELDS;
