forge_test(claims_test forge_detect)
