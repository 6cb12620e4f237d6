# Runs on a tag such as v1.2.3. It needs the secret NPM_TOKEN, Pages set to deploy from GitHub
# Actions, and the environment github-pages open to these tags.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"

  test:
    needs: version
    uses: ./.github/workflows/ci.yml

  site:
    needs: test
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - uses: actions/download-artifact@v7
        with:
          name: tarball
      - name: Build the demo on the packed package
        run: |
          npm ci --ignore-scripts
          tar -xzf wgsort-*.tgz --strip-components=1 package/dist
          npm run build:demo
      - name: Generate the API reference
        # Installed apart, since TypeDoc needs an older TypeScript than the project's.
        run: |
          npm install --prefix "$RUNNER_TEMP/typedoc" --ignore-scripts \
            typedoc@0.28.20 typedoc-plugin-missing-exports@4.1.4 typescript@5.9.3
          "$RUNNER_TEMP/typedoc/node_modules/.bin/typedoc" --tsconfig .github/tsconfig.reference.json
      - uses: actions/upload-pages-artifact@v4
        with:
          path: www/dist

  # After the site is built, since a published version cannot be published again.
  npm:
    needs: site
    runs-on: ubuntu-latest
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v7
        with:
          name: tarball
      - run: npm publish ./wgsort-*.tgz --provenance --access public
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}

  pages:
    needs: npm
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
