/* libQuantis keeps a libusb context, and its descriptors, each time that it fails to open a USB
 * device. So the steps that can fail are tried first, through the libusb that it has loaded. */
#ifndef QRIG_USB_TRIAL_H
#define QRIG_USB_TRIAL_H

/* libusb's code for the step that failed, with its cause in errno. Zero if none did, or if there
 * was nothing to try: then libQuantis decides. */
int qr_usb_trial(void *library, unsigned number);

#endif
