qrig_application(NEEDS instruments SOURCES checksum.c)
