rules:
  - if: $CI_PIPELINE_SOURCE == "merge_request_event"
needs: []
interruptible: true
%{parts/reader.yml}
