runs-on: ubuntu-latest
strategy:
  fail-fast: false
  matrix:
    stack: %{stacks}
environment: ${{ matrix.stack }}-check
concurrency:
  group: moorings-check-${{ matrix.stack }}-${{ github.ref }}
  cancel-in-progress: true
permissions:
  actions: read # For upload-sarif, in a private repository.
  contents: read
  id-token: write
  pull-requests: write
  security-events: write
