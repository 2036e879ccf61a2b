# A sanitizer has its own malloc, which the test must not replace.
if(GRAZE_SANITIZE)
  target_compile_definitions(test_regression_warm_step PRIVATE SANITIZED)
endif()
