#!/bin/bash
# Installs what is missing, and keeps kubectl and the kubeconfig in step with the cluster. Nothing
# about the cluster is in the boot data, so no change to it can replace this host.
set -euo pipefail
BIN=/usr/local/bin
KUBECONFIG_DIR=/home/opc/.kube
# shellcheck source=/dev/null
. "${0%/*}/settings.env"
export OCI_CLI_AUTH=instance_principal

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
chmod 755 .  # The CLI runs here as opc, too.
arch=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')

# Downloads $1, and checks it against the checksum that is published with the ending $2.
download() {
  curl -fsSL -o download "$1"
  sum=$(curl -fsSL "$1$2")
  sha256sum --check --quiet <<<"${sum%% *}  download"
}

if ! command -v oci >/dev/null; then
  dnf install -y "oraclelinux-developer-release-el$(rpm -E %rhel)"
  dnf install -y git jq 'python3*-oci-cli'
fi

if [[ ! -x $BIN/helm ]]; then
  download "https://get.helm.sh/helm-v$HELM_VERSION-linux-$arch.tar.gz" .sha256sum
  tar -xzf download
  install "linux-$arch/helm" "$BIN/helm"
fi

cluster=$(curl -fsS -H 'Authorization: Bearer Oracle' "$METADATA_URL/opc/v2/instance/metadata/cluster_id")
version=$(oci ce cluster get --cluster-id "$cluster" --raw-output --query 'data."kubernetes-version"')
if ! grep -qwF "$version" <<<"$("$BIN/kubectl" version --client 2>/dev/null || true)"; then
  download "https://dl.k8s.io/release/$version/bin/linux/$arch/kubectl" .sha256
  install download "$BIN/kubectl"
fi

# It is written once for each cluster, so that contexts which people add are kept.
if ! grep -qsF "$cluster" "$KUBECONFIG_DIR/config"; then
  runuser -u opc -- oci ce cluster create-kubeconfig --cluster-id "$cluster" \
    --file "$KUBECONFIG_DIR/config" --kube-endpoint PRIVATE_ENDPOINT --token-version 2.0.0
fi
