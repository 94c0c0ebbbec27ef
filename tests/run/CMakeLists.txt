forge_test(run_test forge_run forge_test_support absl::strings)
