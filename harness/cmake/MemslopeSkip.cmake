# Stands in for a test that cannot be built here, so that it shows as skipped, with the reason.
function(memslope_add_skipped_test name reason)
  add_test(NAME "${name}" COMMAND sh -c [[echo "skipped: $0"; exit 77]] "${reason}")
  set_tests_properties("${name}" PROPERTIES SKIP_RETURN_CODE 77)
endfunction()
