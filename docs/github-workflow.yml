# Copy to .github/workflows/mcp-lint.yml, and fill in where your copy of mcp-lint is hosted.
name: mcp-lint

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  mcp-lint:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read
      security-events: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: <owner>/mcp-lint@<revision>
        with:
          sarif-file: mcp-lint.sarif

      # Also when findings failed the step above.
      - if: ${{ !cancelled() && hashFiles('mcp-lint.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: mcp-lint.sarif
          category: mcp-lint
