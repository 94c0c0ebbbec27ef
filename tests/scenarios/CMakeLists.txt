forge_test(scenarios_test forge_engine forge_faults forge_test_support fmt::fmt)
