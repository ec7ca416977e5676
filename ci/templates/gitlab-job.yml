# Copy this job into .gitlab-ci.yml, and set the CI/CD variable MEMSLOPE_URL to the git URL that you
# take memslope from. It runs the tests that your CMake project adds with memslope_add_test.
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
    # Without CMake: memslope run --baseline loop.json --json build/loop.memslope.json -- ./loop
    - ctest --test-dir build --output-on-failure --no-tests=error --output-junit junit.xml
  after_script:
    # A test leaves its result for this step with OPTIONS --json NAME.memslope.json.
    - find build -name '*.memslope.json' -exec memslope report --html memslope.html {} +
  artifacts:
    when: always
    paths:
      - memslope.html
      - build/**/*.memslope.json
    reports:
      junit: build/junit.xml
