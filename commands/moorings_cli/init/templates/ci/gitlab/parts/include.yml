# Checks each merge request, and deploys nothing. Add this to your .gitlab-ci.yml. Without such
# workflow rules, a merge request's pipeline would lack your own jobs.
#
#   include:
#     - local: .gitlab/moorings.yml
#       inputs: {stage: test}
#   workflow:
#     rules:
#       - if: $CI_PIPELINE_SOURCE == "merge_request_event"
#       - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
#         when: never
#       - when: always
#
%{parts/variables.yml}
