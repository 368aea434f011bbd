#!/bin/bash
# Oracle Linux keeps the image's partition size, whatever the boot volume's. An image that lacks
# this tool must still boot without an error.
/usr/libexec/oci-growfs -y || true
