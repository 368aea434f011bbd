#!/bin/bash
# OKE's own start-up script leaves the root filesystem at the image's size, so this runs it after
# growing that. A node must join even if that fails.
set -euo pipefail
/usr/libexec/oci-growfs -y || true
curl -fsS -H 'Authorization: Bearer Oracle' http://169.254.169.254/opc/v2/instance/metadata/oke_init_script |
  base64 --decode >/run/oke-init.sh
bash /run/oke-init.sh
