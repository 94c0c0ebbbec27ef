forge_test(scenarios_test forge_session forge_faults forge_test_support fmt::fmt)
