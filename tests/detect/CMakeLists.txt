forge_test(detect_test forge_detect)
