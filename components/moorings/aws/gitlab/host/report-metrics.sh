#!/bin/bash
# Metrics go by domain, not by instance, so that alarms outlive the host.
. "${0%/*}/common.sh"

metrics=()
add() { metrics+=("MetricName=$1UsedPercent,Value=$2,Unit=Percent,Dimensions=[{Name=Domain,Value=$DOMAIN}]"); }
used() { df --output=pcent "$1" | tr -cd 0-9; }

add RootDisk "$(used /)"
if mountpoint -q "$DATA"; then add DataDisk "$(used "$DATA")"; fi

# The share of CPU time since the last run, or else since boot.
read -r _ user nice system idle iowait irq softirq steal _ </proc/stat
busy=$((user + nice + system + irq + softirq + steal))
total=$((busy + idle + iowait))
old_busy=0 old_total=0
[[ -s $RUN/cpu ]] && read -r old_busy old_total <"$RUN/cpu"
echo $busy $total >"$RUN/cpu"
if ((total > old_total)); then add Cpu $((100 * (busy - old_busy) / (total - old_total))); fi

aws cloudwatch put-metric-data --namespace "$METRIC_NAMESPACE" --metric-data "${metrics[@]}"
