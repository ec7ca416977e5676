# Copy this job into .gitlab-ci.yml, and set the CI/CD variable MEMSLOPE_URL to the git URL that you
# take memslope from. It repeats each test of your CMake project to find growth, and runs those that
# the project adds with memslope_add_test.
memslope:
  image: debian:12
  timeout: 30m
  variables:
    # The job runs as root, which Open MPI refuses by default.
    OMPI_ALLOW_RUN_AS_ROOT: "1"
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1"
  before_script:
    - apt-get update
    # Add your project's own packages, such as libhdf5-dev or libopenmpi-dev.
    - >-
      apt-get install -y --no-install-recommends ca-certificates git gcc libc6-dev cmake
      ninja-build pkgconf libjansson-dev libdw-dev libarchive-dev
    - git clone --depth 1 "${MEMSLOPE_URL:?set the variable MEMSLOPE_URL}" /tmp/memslope
    - (cd /tmp/memslope && cmake --preset release -G Ninja && cmake --build --preset release)
    - cmake --install /tmp/memslope/build-release
  script:
    - cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=RelWithDebInfo
    - cmake --build build
    # Record growth.json once, by this command with --update-baseline, and commit it.
    - >-
      memslope sweep --ctest build -j "$(nproc)" --baseline growth.json --html sweep.html
      --junit sweep.xml
    # Without CMake: memslope run --baseline loop.json --json build/loop.memslope.json -- ./loop
    - ctest --test-dir build --output-on-failure --no-tests=error --output-junit junit.xml
  after_script:
    # A test leaves its result for this step with OPTIONS --json NAME.memslope.json.
    - find build -name '*.memslope.json' -exec memslope report --html memslope.html {} +
  artifacts:
    when: always
    paths:
      - sweep.html
      - memslope.html
      - build/**/*.memslope.json
    reports:
      junit: [sweep.xml, build/junit.xml]
