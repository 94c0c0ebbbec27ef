forge_test(session_test forge_session forge_faults forge_test_support fmt::fmt)
