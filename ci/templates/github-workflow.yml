# Copy this to .github/workflows/memslope.yml, and set the repository variable MEMSLOPE_URL to the
# git URL that you take memslope from. It repeats each test of your CMake project to find growth,
# and runs those that the project adds with memslope_add_test.
name: memslope

on:
  pull_request:
  push:
  schedule:
    - cron: "17 3 * * 1" # libraries change under a project that does not

permissions:
  contents: read

jobs:
  growth:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4

      - name: Install packages
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends cmake ninja-build pkgconf \
            libjansson-dev libdw-dev libarchive-dev
          # Add your project's own here, such as libhdf5-dev or libopenmpi-dev.

      - name: Install memslope
        env:
          URL: ${{ vars.MEMSLOPE_URL }}
        run: |
          git clone --depth 1 "${URL:?set the variable MEMSLOPE_URL}" "$RUNNER_TEMP/memslope"
          cd "$RUNNER_TEMP/memslope"
          cmake --preset release -G Ninja
          cmake --build --preset release
          sudo cmake --install build-release

      - name: Build
        run: |
          cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=RelWithDebInfo
          cmake --build build

      # Record growth.json once, by this command with --update-baseline, and commit it.
      - name: Sweep the tests
        run: |
          memslope sweep --ctest build -j "$(nproc)" --baseline growth.json \
            --html sweep.html --junit sweep.xml --markdown - >>"$GITHUB_STEP_SUMMARY"

      # Without CMake: memslope run --baseline loop.json --json build/loop.memslope.json -- ./loop
      - name: Check for growth
        if: ${{ !cancelled() }}
        working-directory: build
        run: ctest --output-on-failure --no-tests=error

      # A test leaves its result for this step with OPTIONS --json NAME.memslope.json.
      - name: Report
        if: ${{ !cancelled() }}
        run: |
          mapfile -t results < <(find build -name '*.memslope.json')
          if ((${#results[@]})); then
            memslope report "${results[@]}" --html memslope.html --markdown memslope.md
            cat memslope.md >>"$GITHUB_STEP_SUMMARY"
          fi

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: memslope
          path: |
            sweep.html
            sweep.xml
            memslope.html
            build/**/*.memslope.json
          if-no-files-found: ignore
